import { createBrowserRouter } from "react-router";

import { resultRoutes } from "../results/routes";
import { reviewRoutes } from "../reviews/routes";
import { tableRoutes } from "../tables/routes";
import { Loading } from "../ui";
import { Crashed, NotFound } from "./Fallbacks";
import { Shell } from "./Shell";

export const router = createBrowserRouter([
  {
    Component: Shell,
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      {
        ErrorBoundary: Crashed,
        children: [...resultRoutes, ...tableRoutes, ...reviewRoutes, { path: "*", Component: NotFound }],
      },
    ],
  },
]);

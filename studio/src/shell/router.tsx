import { createBrowserRouter } from "react-router";

import { adminRoutes } from "../admin/routes";
import { resultRoutes } from "../results/routes";
import { reviewRoutes } from "../reviews/routes";
import { ruleRoutes } from "../rules/routes";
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
        children: [
          ...resultRoutes,
          ...tableRoutes,
          ...ruleRoutes,
          ...reviewRoutes,
          ...adminRoutes,
          { path: "account", lazy: async () => ({ Component: (await import("../account/Account")).Account }) },
          { path: "*", Component: NotFound },
        ],
      },
    ],
  },
]);

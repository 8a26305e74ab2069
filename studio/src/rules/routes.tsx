import type { RouteObject } from "react-router";

import { Only } from "../shell/Fallbacks";

export const ruleRoutes: RouteObject[] = [
  { path: "rules", lazy: async () => ({ Component: (await import("./Registry")).Registry }) },
  { path: "rules/:rule/:tab?", lazy: async () => ({ Component: (await import("./RulePage")).RulePage }) },
  {
    element: <Only role="author" />,
    children: [
      { path: "new-rule", lazy: async () => ({ Component: (await import("./wizard/Wizard")).NewRule }) },
      { path: "rules/:rule/edit", lazy: async () => ({ Component: (await import("./wizard/Wizard")).EditRule }) },
    ],
  },
];

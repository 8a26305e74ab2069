import type { RouteObject } from "react-router";

export const tableRoutes: RouteObject[] = [
  { path: "tables", lazy: { Component: async () => (await import("./TableList")).TableList } },
  {
    path: "tables/:table",
    lazy: { Component: async () => (await import("./TablePage")).TablePage },
    children: [
      { index: true, lazy: { Component: async () => (await import("./Results")).Results } },
      { path: "checks", lazy: { Component: async () => (await import("./checks/Checks")).Checks } },
      { path: "columns", lazy: { Component: async () => (await import("./columns/Columns")).Columns } },
      { path: "profile", lazy: { Component: async () => (await import("./profile/Profile")).Profile } },
      { path: "dqdl", lazy: { Component: async () => (await import("./Dqdl")).Dqdl } },
      { path: "versions", lazy: { Component: async () => (await import("./Versions")).Versions } },
      { path: "settings", lazy: { Component: async () => (await import("./settings/Settings")).Settings } },
      {
        path: "checks/suggestions",
        lazy: { Component: async () => (await import("./checks/Suggestions")).Suggestions },
      },
    ],
  },
];

import type { RouteObject } from "react-router";

export const resultRoutes: RouteObject[] = [
  { index: true, lazy: { Component: async () => (await import("./overview/OverviewPage")).OverviewPage } },
  { path: "upkeep", lazy: { Component: async () => (await import("./UpkeepPage")).UpkeepPage } },
  { path: "jobs", lazy: { Component: async () => (await import("../jobs/JobsPage")).JobsPage } },
  { path: "runs", lazy: { Component: async () => (await import("./RunsPage")).RunsPage } },
  {
    path: "runs/:run",
    lazy: { Component: async () => (await import("./run/RunPage")).RunPage },
    children: [
      { index: true, lazy: { Component: async () => (await import("./run/RunChecks")).RunChecks } },
      { path: "violations", lazy: { Component: async () => (await import("./violations/Violations")).Violations } },
      { path: "sources", lazy: { Component: async () => (await import("./run/RunSources")).RunSources } },
    ],
  },
];

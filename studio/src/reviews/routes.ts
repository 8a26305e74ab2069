import type { RouteObject } from "react-router";

export const reviewRoutes: RouteObject[] = [
  { path: "reviews", lazy: { Component: async () => (await import("./Queue")).Queue } },
  { path: "reviews/:kind/:name/:version", lazy: { Component: async () => (await import("./ReviewPage")).ReviewPage } },
];

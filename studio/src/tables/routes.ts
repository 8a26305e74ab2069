import type { RouteObject } from "react-router";

export const tableRoutes: RouteObject[] = [];

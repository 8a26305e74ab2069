import { Navigate, Outlet, type RouteObject } from "react-router";

import { Only } from "../shell/Fallbacks";
import { Page, Tabs } from "../ui";

const SECTIONS = [
  { path: "people", label: "People", load: async () => (await import("./People")).People },
  { path: "grants", label: "Grants", load: async () => (await import("./Grants")).Grants },
  { path: "tokens", label: "Tokens", load: async () => (await import("../account/Tokens")).Tokens },
  { path: "tags", label: "Tags", load: async () => (await import("./Tags")).Tags },
  { path: "defaults", label: "Defaults", load: async () => (await import("./Settings")).Defaults },
  { path: "retention", label: "Retention", load: async () => (await import("./Settings")).Retention },
  { path: "alerts", label: "Alerts", load: async () => (await import("./Alerts")).Alerts },
  { path: "ai", label: "AI", load: async () => (await import("./Ai")).Ai },
  { path: "audit", label: "Audit log", load: async () => (await import("./Audit")).Audit },
];

export const ADMIN_PAGES = SECTIONS.map(({ path, label }) => ({ to: `/admin/${path}`, label }));

export const adminRoutes: RouteObject[] = [
  {
    element: <Only role="admin" />,
    children: [
      {
        path: "admin",
        element: (
          <Page title="Admin" tabs={<Tabs label="Admin" tabs={ADMIN_PAGES} />}>
            <Outlet />
          </Page>
        ),
        children: [
          { index: true, element: <Navigate to="people" replace /> },
          ...SECTIONS.map(({ path, load }) => ({ path, lazy: { Component: load } })),
        ],
      },
    ],
  },
];

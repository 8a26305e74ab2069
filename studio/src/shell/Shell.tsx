import { Navigate, Outlet, ScrollRestoration, useLocation } from "react-router";

import { SetUp, SignIn } from "../account/Entrance";
import { api } from "../api/client";
import { Loaded } from "../ui";
import { PersonContext } from "./session";
import { Sidebar } from "./Sidebar";

/** Signing in takes the place of the page, so that the address that was asked for survives it. */
export function Shell() {
  const session = api.useQuery("get", "/api/v1/auth/state");
  const { pathname } = useLocation();
  return (
    <Loaded query={session}>
      {({ set_up, me }) => {
        if (!set_up) return <SetUp />;
        if (pathname === "/setup") return <Navigate to="/" replace />;
        if (!me) return <SignIn />;
        return (
          <PersonContext value={me}>
            <div className="shell">
              <a className="skip-link" href="#main">
                Skip to the content
              </a>
              <Sidebar />
              <main id="main" tabIndex={-1}>
                <Outlet />
              </main>
            </div>
            <ScrollRestoration />
          </PersonContext>
        );
      }}
    </Loaded>
  );
}

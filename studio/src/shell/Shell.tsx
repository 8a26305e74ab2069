import { Outlet, ScrollRestoration } from "react-router";

import { PersonContext } from "./session";
import { Sidebar } from "./Sidebar";

export function Shell() {
  return (
    <PersonContext value={{ name: "admin", role: "admin" }}>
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
}

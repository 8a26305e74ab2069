import { Lock, SearchX } from "lucide-react";
import { Outlet, useRouteError } from "react-router";

import { Empty, Failure, LinkButton, Page } from "../ui";
import { type Role, useMe } from "./session";

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={SearchX} title="There is no such page" action={<LinkButton to="/">Go to the overview</LinkButton>} />
    </Page>
  );
}

/** Reloading also cures the commonest cause: a server that was upgraded while this page was open. */
export function Crashed() {
  return <Failure error={useRouteError()} retry={() => window.location.reload()} />;
}

/** Shows the routes below it to those with the role. The server refuses the others in any case. */
export function Only({ role }: { role: Role }) {
  if (useMe().may(role)) return <Outlet />;
  return (
    <Page title="No access">
      <Empty icon={Lock} title={`This page needs the role ${role}`}>
        An admin can change your role.
      </Empty>
    </Page>
  );
}

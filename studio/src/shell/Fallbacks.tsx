import { SearchX } from "lucide-react";
import { useRouteError } from "react-router";

import { Empty, Failure, LinkButton, Page } from "../ui";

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

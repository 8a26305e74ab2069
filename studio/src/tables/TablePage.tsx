import { useIsMutating } from "@tanstack/react-query";
import { useState } from "react";
import { Outlet } from "react-router";

import { api, type Schemas } from "../api/client";
import { ActiveJobs, RunButton } from "../jobs/TableJobs";
import { usePathPart } from "../lib/address";
import { links } from "../lib/links";
import { useMe } from "../shell/session";
import { Loaded, Notice, Page, StatusBadge, Tabs } from "../ui";
import { DraftNotice, type Edit, SaveBar } from "./Draft";
import type { Definition, Workspace } from "./workspace";

export function TablePage() {
  const table = usePathPart("table");
  const me = useMe();
  const query = api.useQuery("get", "/api/v1/tables/{table}", { params: { path: { table } } });
  const { summary, approved, draft } = query.data ?? {};
  const home = links.table(table);
  const tabs = [
    { to: home, label: "Results", end: true },
    { to: `${home}/checks`, label: "Checks" },
    { to: `${home}/columns`, label: "Columns" },
    { to: `${home}/profile`, label: "Profile" },
    { to: `${home}/dqdl`, label: "DQDL" },
    { to: `${home}/versions`, label: "Versions" },
    { to: `${home}/settings`, label: "Settings" },
  ];
  return (
    <Page
      title={table}
      trail={[{ to: "/tables", label: "Tables" }]}
      description={summary?.description}
      badges={[approved, draft].map(
        (it) => it && <StatusBadge key={it.info.version} status={it.info.status} version={it.info.version} />,
      )}
      actions={query.data && query.data.summary.checks > 0 && me.may("author") && <RunButton details={query.data} />}
      tabs={query.data && <Tabs label="Table" tabs={tabs} />}
    >
      <Loaded query={query}>{(details) => <Tab key={table} details={details} />}</Loaded>
    </Page>
  );
}

function Tab({ details }: { details: Schemas["TableDetails"] }) {
  const mayEdit = useMe().may("author");
  const table = details.summary.name;
  const [edit, setEdit] = useState<Edit>();
  const [generation, setGeneration] = useState(0);
  // What was changed during a save would be dropped when it ends.
  const isSaving = useIsMutating({ mutationKey: ["put", "/api/v1/tables/{table}/draft"] }) > 0;
  const saved: Definition = ((mayEdit ? details.draft : null) ?? details.approved)?.definition ?? {};
  // An edit keeps the revision that it began from, so that it can't overwrite someone else's.
  const define = (part: Partial<Definition>) =>
    setEdit((now) => ({
      revision: now?.revision ?? details.draft_revision,
      definition: { ...(now?.definition ?? saved), ...part },
    }));
  function endEdit() {
    setEdit(undefined);
    setGeneration(generation + 1);
  }
  const workspace: Workspace = {
    table,
    details,
    generation,
    definition: edit?.definition ?? saved,
    define: mayEdit ? define : undefined,
  };
  return (
    <>
      {!details.service_may_read && (
        <Notice tone="warn">The service has no grant on this table, so it can't be run. An admin can add one.</Notice>
      )}
      <ActiveJobs table={table} />
      {!edit && mayEdit && <DraftNotice details={details} />}
      <div className="contents" inert={isSaving}>
        <Outlet context={workspace} />
      </div>
      {edit && <SaveBar table={table} edit={edit} saved={saved} onDone={endEdit} />}
    </>
  );
}

import { useState } from "react";

import type { Schemas } from "../../api/client";
import { useQueryState } from "../../lib/address";
import { count, percent } from "../../lib/format";
import { Card, type Column, DataTable, Empty, SeverityBadge } from "../../ui";
import { pageOf } from "../../lib/lists";

type Tally = Omit<Schemas["SeverityGroup"], "severity">;

function Alarm({ value }: { value: number }) {
  return <span className={value > 0 ? "text-bad" : "muted"}>{count(value)}</span>;
}

const TALLY: Column<Tally>[] = [
  { header: "Checks", align: "right", cell: ({ checks }) => count(checks) },
  { header: "Failing", align: "right", cell: ({ failing }) => <Alarm value={failing} /> },
  { header: "Blocking", align: "right", cell: ({ blocking }) => <Alarm value={blocking} /> },
  { header: "Score", align: "right", cell: ({ score }) => percent(score) },
];

const NO_RUNS = <Empty title="No table has run yet" />;

export function BySeverity({ groups }: { groups: Schemas["SeverityGroup"][] }) {
  return (
    <Card title="Checks by severity" flush>
      <DataTable<Schemas["SeverityGroup"]>
        label="Checks by severity"
        rows={groups}
        rowKey={({ severity }) => severity}
        columns={[{ header: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> }, ...TALLY]}
        empty={NO_RUNS}
      />
    </Card>
  );
}

export function ByOwner({ groups }: { groups: Schemas["OwnerGroup"][] }) {
  const [offset, setOffset] = useState(0);
  const [, setOwner] = useQueryState("owner");
  function showTables(owner: string) {
    setOwner(owner);
    document.getElementById("standings")?.scrollIntoView({ block: "nearest" });
  }
  const name = ({ owner }: Schemas["OwnerGroup"]) =>
    owner == null ? (
      <span className="muted">Nobody</span>
    ) : (
      <button type="button" className="text-button" title="Show their tables" onClick={() => showTables(owner)}>
        {owner}
      </button>
    );
  return (
    <Card title="Checks by owner" flush>
      <DataTable<Schemas["OwnerGroup"]>
        label="Checks by owner"
        {...pageOf(groups, { limit: 10, offset, setOffset })}
        rowKey={(_, index) => index}
        columns={[{ header: "Owner", cell: name }, ...TALLY]}
        empty={NO_RUNS}
      />
    </Card>
  );
}

import type { Schemas } from "../../api/client";
import { usePaging } from "../../lib/address";
import { count, dateTime, plural, words } from "../../lib/format";
import { Badge, Card, CopyButton, DataTable, Empty, Facts } from "../../ui";
import { pageOf } from "../../lib/lists";
import { useRun } from "./context";

export function RunSources() {
  const { run, part } = useRun();
  const { sources, publish, quarantine, metrics } = part.report;
  const paging = usePaging();
  return (
    <>
      <Card title="Run">
        <Facts
          facts={{
            Id: (
              <span className="row">
                <code>{run.run_id}</code>
                <CopyButton text={run.run_id} label="Copy the id" />
              </span>
            ),
            "Started by": run.by,
            Kind: run.command === "run" ? "Check and publish" : "Check only: nothing is published",
            "Accepted rows": publish && <Delivered delivery={publish} />,
            "Rejected rows": quarantine && <Delivered delivery={quarantine} />,
          }}
        />
      </Card>
      <Card title="What was read" flush>
        <DataTable
          label="What was read"
          {...pageOf(sources, paging)}
          rowKey={({ path }) => path}
          columns={[
            { header: "Source", cell: ({ path }) => <code className="name">{path}</code> },
            { header: "Rows", align: "right", cell: ({ rows }) => count(rows) },
            { header: "Bytes", align: "right", cell: ({ bytes }) => count(bytes) },
            { header: "Modified", cell: ({ modified }) => (modified ? dateTime(modified) : "–") },
          ]}
          empty={<Empty title="Nothing was read" />}
        />
      </Card>
      {metrics.length > 0 && (
        <Card title="Figures that DQDL measured">
          <Facts facts={Object.fromEntries(metrics.map(({ name, value }) => [name, value ?? "–"]))} />
        </Card>
      )}
    </>
  );
}

const TONES = { written: "good", unchanged: "neutral", held: "warn", pending: "warn" } as const;

function Delivered({ delivery: { to, status, rows, already_published } }: { delivery: Schemas["Delivery"] }) {
  return (
    <span className="row wrap">
      <Badge tone={TONES[status]}>{words(status)}</Badge>
      <code>{to}</code>
      {status === "written" && <span className="muted">{plural(rows, "row")}</span>}
      {already_published > 0 && <span className="muted">({count(already_published)} were there already)</span>}
    </span>
  );
}

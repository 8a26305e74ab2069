import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { type ReactNode, useState } from "react";

import { bodyOf, http, type Schemas } from "../api/client";
import { count, percent, plural } from "../lib/format";
import { pageOf } from "../lib/lists";
import { Card, DataTable, Facts, Loaded, Notice, Pager, Prose, StatusBadge } from "../ui";
import type { ReviewPath } from "./ReviewPage";

const TABLES_AT_ONCE = 10;

export function Impact({ path, revision }: { path: ReviewPath; revision: number }) {
  const [offset, setOffset] = useState(0);
  const impact = useQuery({
    queryKey: ["impact", path, revision, offset],
    queryFn: () =>
      bodyOf(http.POST("/api/v1/reviews/{kind}/{name}/{version}/impact", { params: { path }, body: { offset } })),
    staleTime: 300_000,
    refetchOnWindowFocus: false,
  });
  return (
    <Card title="Impact" description="Today's data, judged with and without the change. Nothing is recorded.">
      <Loaded query={impact}>
        {({ tests, tables, total }) => (
          <>
            {tests.map(({ name, status, error, rows }, index) => (
              <Notice key={index} tone={status === "pass" ? "good" : "bad"}>
                <strong>{name}:</strong>{" "}
                {error ??
                  `${count(rows.filter((row) => row.found === row.expected).length)} of ${plural(rows.length, "row")} as expected`}
              </Notice>
            ))}
            {total === 0 && <p className="muted">No results would change in the tables that you may read.</p>}
            {tables.map((table) => (
              <TableImpact key={table.table} impact={table} />
            ))}
            <Pager paging={{ limit: TABLES_AT_ONCE, offset, setOffset }} total={total} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function TableImpact({ impact: { table, error, before, after, checks } }: { impact: Schemas["TableImpact"] }) {
  const [offset, setOffset] = useState(0);
  const shift = (show: (outcome: Schemas["TableOutcome"]) => ReactNode) => (
    <span className="row">
      {before ? show(before) : "–"}
      <ArrowRight className="muted" aria-label="becomes" />
      {after ? show(after) : "–"}
    </span>
  );
  const sampledFrom = after?.sampled_from ?? before?.sampled_from;
  return (
    <div className="stack tight">
      <h3>{table}</h3>
      {error ? (
        <Notice tone="bad">
          <Prose text={error} />
        </Notice>
      ) : (
        <>
          <Facts
            facts={{
              Gate: shift(({ gate }) => <StatusBadge status={gate} />),
              Score: shift(({ score }) => percent(score)),
              "Rejected rows": shift(({ rows }) => count(rows?.rejected)),
              Sample: sampledFrom && `A million of ${plural(sampledFrom, "row")}`,
            }}
          />
          <DataTable
            label={`Impact on ${table}`}
            {...pageOf(checks, { limit: 10, offset, setOffset })}
            rowKey={({ check }) => check}
            columns={[
              { header: "Check", cell: ({ check }) => check },
              { header: "Now", cell: ({ before }) => <Outcome outcome={before} /> },
              { header: "If approved", cell: ({ after }) => <Outcome outcome={after} /> },
            ]}
          />
        </>
      )}
    </div>
  );
}

function Outcome({ outcome }: { outcome?: Schemas["CheckOutcome"] | null }) {
  if (!outcome) return <span className="muted">Not checked</span>;
  const { status, failed, evaluated, unknown, message } = outcome;
  return (
    <div className="row">
      <StatusBadge status={status} />
      {status === "error" ? (
        <span>
          <Prose text={message} />
        </span>
      ) : (
        `${count(failed)} of ${count(evaluated)} fail${unknown ? `, ${count(unknown)} unknown` : ""}`
      )}
    </div>
  );
}

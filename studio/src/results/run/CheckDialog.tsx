import { stringify } from "yaml";

import type { Schemas } from "../../api/client";
import { count, percent, plural, words } from "../../lib/format";
import { DataTable, Dialog, Facts, LinkButton, Notice, SeverityBadge, Value } from "../../ui";
import { runView } from "../parts/addresses";
import { barText } from "../parts/vocabulary";
import { type RanCheck, useRun } from "./context";

const TONES = { pass: "good", fail: "bad", error: "bad" } as const;
const MOST_COLUMNS = 6;

/** One check as it ran: its counts, what its failing rows share, and the rule's exact text. */
export function CheckDialog({ check, onClose }: { check: RanCheck; onClose: () => void }) {
  const { run, part } = useRun();
  const { name, record, why } = check;
  const failingRows = !!record?.violations && !run.evidence_pruned && (
    <LinkButton variant="primary" to={runView(run.run_id, part.report.name, "violations", { check: name })}>
      See the failing rows
    </LinkButton>
  );
  return (
    <Dialog wide title={name} description={check.description} onClose={onClose} footer={failingRows}>
      <Notice tone={TONES[check.status]}>
        <strong>{words(check.status)}:</strong> {check.message}
        {check.caused_by && <span className="hint">The cause is the failure of {check.caused_by}.</span>}
        {record?.withheld && <span className="hint">Its details are withheld, as it reads data that you may not.</span>}
      </Notice>
      <div className="columns">
        <Facts
          facts={{
            Rule: check.rule,
            Version: <code>{check.rule_version}</code>,
            Level: words(check.level),
            Owner: check.owner,
          }}
        />
        <Facts
          facts={{
            Severity: <SeverityBadge severity={check.severity} />,
            Gate: words(check.gate),
            Threshold: barText(check),
            "Pass rate": percent(check.pass_rate, 2),
          }}
        />
        <Facts
          facts={{
            Evaluated: count(check.evaluated),
            Failed: count(check.failed),
            Unknown: count(check.unknown),
            Observed: check.observed != null && <Value value={check.observed} />,
            "Left in the reference": check.missing != null && count(check.missing),
          }}
        />
      </div>
      {why && why.commonest.length > 0 && <Commonest why={why} />}
      {record?.definition != null && (
        <div className="stack tight">
          <h3>The rule as it ran</h3>
          <pre className="code-block">{stringify(record.definition, { lineWidth: 0 })}</pre>
        </div>
      )}
    </Dialog>
  );
}

function Commonest({ why: { columns, commonest, distinct, distinct_is_exact } }: { why: Schemas["Why"] }) {
  const most = Math.max(...commonest.map(({ rows }) => rows));
  return (
    <div className="stack tight">
      <div className="row">
        <h3 className="grow">Commonest bad values</h3>
        <span className="hint">
          {!distinct_is_exact && "at least "}
          {plural(distinct, "different value")}
        </span>
      </div>
      <DataTable<Schemas["BadValue"]>
        label="Commonest bad values"
        rows={commonest}
        rowKey={(_, index) => index}
        columns={[
          ...columns.slice(0, MOST_COLUMNS).map((header, place) => ({
            header,
            cell: ({ values }: Schemas["BadValue"]) => <Value value={values[place]} />,
          })),
          commonest.some(({ detail }) => detail) && { header: "Detail", cell: ({ detail }) => detail },
          { header: "Rows", align: "right", cell: ({ rows }) => count(rows) },
          {
            header: "Share",
            hideHeader: true,
            width: 160,
            cell: ({ rows }) => <span className="share" style={{ width: `${(rows / most) * 100}%` }} />,
          },
        ]}
      />
    </div>
  );
}

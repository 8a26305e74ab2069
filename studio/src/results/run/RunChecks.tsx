import { SearchX } from "lucide-react";
import { Link } from "react-router";

import { usePaging, useQueryState } from "../../lib/address";
import { count, percent, words } from "../../lib/format";
import { DataTable, Empty, Notice, SearchInput, Segmented, SeverityBadge, StatusBadge } from "../../ui";
import { runView } from "../parts/addresses";
import { firstFew, mentions, pageOf } from "../../lib/lists";
import { BarBadge, PassRate } from "../parts/Marks";
import { RowStats, Stat, Stats } from "../parts/Stats";
import { SEVERITIES } from "../parts/vocabulary";
import { CheckDialog } from "./CheckDialog";
import { checksOf, type RanCheck, useRun } from "./context";

const STATUS_ORDER = ["error", "fail", "pass"];

function gravestFirst(a: RanCheck, b: RanCheck): number {
  const byStatus = STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status);
  return byStatus || (a.status === "pass" ? 0 : SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

export function RunChecks() {
  const { run, part } = useRun();
  const { report } = part;
  const [search, setSearch] = useQueryState("search");
  const [show, setShow] = useQueryState("show", "all");
  const [opened, setOpened] = useQueryState("check");
  const paging = usePaging();
  const checks = checksOf(part).sort(gravestFirst);
  const failing = checks.filter(({ status }) => status !== "pass");
  const shown = (show === "failing" ? failing : checks).filter(({ name, rule }) => mentions(search, name, rule));
  const openCheck = checks.find(({ name }) => name === opened);

  const nameCell = ({ name, message }: RanCheck) => (
    <>
      <button type="button" className="text-button" onClick={() => setOpened(name, { keepPage: true })}>
        {name}
      </button>
      <span className="hint clamp">{message}</span>
    </>
  );
  const failedCell = ({ name, failed, record }: RanCheck) =>
    record?.violations ? (
      <Link to={runView(run.run_id, report.name, "violations", { check: name })}>{count(failed)}</Link>
    ) : (
      count(failed)
    );

  return (
    <>
      {report.gate === "blocked" && (
        <Notice tone="bad">
          <p>
            <strong>The gate is blocked:</strong> {firstFew(report.reasons, 4, "; ")}.
          </p>
          {report.error && <p>{report.error}</p>}
        </Notice>
      )}
      {report.gate === "open" && report.error && <Notice tone="bad">{report.error}</Notice>}
      {report.hints.length > 0 && <Notice>{firstFew(report.hints, 3, "; ")}</Notice>}
      <Stats>
        <Stat label="Score" note="mean of the checks">
          {percent(report.score)}
        </Stat>
        <Stat label="Failing checks" note={`of ${count(checks.length)}`} tone={failing.length > 0 && "bad"}>
          {count(failing.length)}
        </Stat>
        <RowStats rows={report.rows} />
      </Stats>
      <div className="row wrap">
        <SearchInput label="Search checks" value={search} onChange={setSearch} />
        <Segmented
          label="Checks to show"
          value={show}
          onChange={setShow}
          options={[
            { value: "all", label: "All" },
            { value: "failing", label: "Failing" },
          ]}
        />
      </div>
      <DataTable
        label="Checks"
        {...pageOf(shown, paging)}
        rowKey={({ name }) => name}
        columns={[
          { header: "Status", width: 70, cell: ({ status }) => <StatusBadge status={status} /> },
          { header: "Check", cell: nameCell },
          { header: "Version", cell: ({ rule_version }) => <code className="muted">{rule_version}</code> },
          { header: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
          { header: "Gate", cell: ({ gate }) => words(gate) },
          { header: "Pass rate", align: "right", cell: (check) => <PassRate check={check} /> },
          { header: "Threshold", cell: (check) => <BarBadge bar={check} /> },
          { header: "Failed", align: "right", cell: failedCell },
        ]}
        empty={<Empty icon={SearchX} title="No check matches" />}
      />
      {openCheck && <CheckDialog check={openCheck} onClose={() => setOpened("", { keepPage: true })} />}
    </>
  );
}

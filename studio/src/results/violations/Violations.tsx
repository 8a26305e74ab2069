import { keepPreviousData } from "@tanstack/react-query";
import { Archive, CircleCheck, SearchX } from "lucide-react";

import { api, type Schemas } from "../../api/client";
import { type Paging, usePaging, useQueryState } from "../../lib/address";
import { count } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import { Empty, Loaded, Picker, SearchInput, Select } from "../../ui";
import { useQueryChoice } from "../../lib/lists";
import { anyOr, DISPOSITIONS } from "../parts/vocabulary";
import { checksOf, useRun } from "../run/context";
import { ExportMenu } from "./ExportMenu";
import { type Filter, ViolationList } from "./ViolationList";

/** No check has this name, since names are trimmed. */
const EVERY_CHECK = " ";

export function Violations() {
  const { run, part } = useRun();
  if (part.checks.every(({ violations }) => violations === 0)) {
    const unevaluated = part.report.checks.some(({ status }) => status === "error");
    return (
      <Empty icon={unevaluated ? SearchX : CircleCheck} title="No failing rows were recorded">
        {unevaluated && "Some checks could not be evaluated, so they judged no row."}
      </Empty>
    );
  }
  if (run.evidence_pruned) {
    return (
      <Empty icon={Archive} title="This run's failing rows have been forgotten">
        They were older than the retention setting allows. The run keeps its counts.
      </Empty>
    );
  }
  return <Filtered run={run.run_id} part={part} />;
}

function Filtered({ run, part }: { run: string; part: Schemas["RunTable"] }) {
  const [check, setCheck] = useQueryState("check");
  const [key, setKey] = useQueryState("key");
  const [disposition, setDisposition] = useQueryChoice("disposition", DISPOSITIONS);
  const paging = usePaging();
  const settledKey = useDebounced(key, 400).trim();
  const [keyColumn] = part.report.checks.flatMap(({ why }) => Object.keys(why?.samples[0]?.key ?? {}));
  const filter: Filter = {
    table: part.report.name,
    check: check || undefined,
    disposition,
    key: !settledKey ? undefined : settledKey.includes("=") ? settledKey : `${keyColumn ?? ""}=${settledKey}`,
  };
  const checks = checksOf(part).flatMap(({ name, record }) =>
    record?.violations ? { value: name, label: name, detail: count(record.violations) } : [],
  );
  return (
    <>
      <div className="row wrap">
        <Picker
          aria-label="Check"
          className="filter-picker"
          value={check || EVERY_CHECK}
          onChange={(name) => setCheck(name === EVERY_CHECK ? "" : name)}
          options={[{ value: EVERY_CHECK, label: "Every check" }, ...checks]}
        />
        <Select
          aria-label="Disposition"
          value={disposition}
          onChange={setDisposition}
          options={anyOr("Any disposition", DISPOSITIONS)}
        />
        {(keyColumn ?? key) && <SearchInput label={`Find by ${keyColumn ?? "key"}`} value={key} onChange={setKey} />}
        <span className="grow" />
        <ExportMenu run={run} filter={filter} />
      </div>
      <Listed run={run} filter={filter} paging={paging} />
    </>
  );
}

function Listed({ run, filter, paging }: { run: string; filter: Filter; paging: Paging }) {
  const violations = api.useQuery(
    "get",
    "/api/v1/runs/{run}/violations",
    { params: { path: { run }, query: { ...filter, limit: paging.limit, offset: paging.offset } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Loaded query={violations}>
      {({ items, total }) => (
        <ViolationList
          // A selection belongs to the filter under which it was made.
          key={JSON.stringify(filter)}
          {...{ run, filter, paging, items, total }}
          stale={violations.isPlaceholderData}
        />
      )}
    </Loaded>
  );
}

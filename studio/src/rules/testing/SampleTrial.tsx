import { useMutation } from "@tanstack/react-query";
import { BookmarkPlus } from "lucide-react";
import { useState } from "react";

import { useColumnsQuery } from "../../api/catalog";
import { api, type Schemas } from "../../api/client";
import { count, plural } from "../../lib/format";
import { Button, Card, Checkbox, DataTable, ErrorNotice, Loading, Notice, Prose, Select, Value } from "../../ui";
import { bodyOfRule, columnFor, type Draft } from "../wizard/draft";
import { likelyPartners } from "./references";
import { type RuleTest, withCases } from "./tests";
import { VerdictBadge } from "./VerdictBadge";

const SIZES = [1000, 100_000, 1_000_000].map((rows) => ({ value: String(rows), label: `Up to ${count(rows)} rows` }));
const PAGE = 10;

interface SampleTrialProps {
  draft: Draft;
  analysis: Schemas["Analysis"];
  onKeep: (test: RuleTest) => void;
}

export function SampleTrial(props: SampleTrialProps) {
  const { definition, table, mapping } = props.draft;
  const [size, setSize] = useState("1000");
  const given = Object.fromEntries(
    Object.entries(mapping).filter(([slot]) => props.analysis.column_slots.includes(slot)),
  );
  const body = {
    definition: { ...bodyOfRule(definition), params: definition.params },
    table,
    with: given,
    rows: Number(size),
  };
  const columns = useColumnsQuery(table);
  const unmapped = props.analysis.column_slots.find((slot) => columns.data && !columnFor(slot, mapping, columns.data));
  const trial = api.useQuery(
    "post",
    "/api/v1/authoring/try",
    { body },
    { enabled: !columns.isPending && !unmapped, staleTime: 60_000 },
  );
  return (
    <Card
      title={`On a sample of ${table}`}
      actions={<Select aria-label="Sample size" options={SIZES} value={size} onChange={setSize} />}
    >
      <ErrorNotice error={trial.error} />
      {unmapped ? (
        <Notice>
          Choose the column for <code>{`{{${unmapped}}}`}</code>, under Try it on.
        </Notice>
      ) : (
        trial.isPending && <Loading />
      )}
      {trial.data && <TrialRows key={trial.dataUpdatedAt} {...props} trial={trial.data} />}
    </Card>
  );
}

function TrialRows({
  draft,
  analysis,
  onKeep,
  trial: { result, table_rows, columns, rows },
}: SampleTrialProps & { trial: Schemas["Trial"] }) {
  const [picked, setPicked] = useState<number[]>([]);
  const [offset, setOffset] = useState(0);
  const keep = useMutation({
    meta: { readOnly: true, success: "Added to the rule's tests" },
    async mutationFn() {
      const cases = rows
        .filter(({ row }) => picked.includes(row))
        .map(({ verdict, test_row }) => ({ list: verdict, values: test_row }));
      const tested = cases.map(({ values }) => values);
      const partners = analysis.reads.map(
        async (table) => [table, await likelyPartners(table, draft.definition, tested)] as const,
      );
      onKeep(
        withCases({ name: `rows of ${draft.table}`, tables: Object.fromEntries(await Promise.all(partners)) }, cases),
      );
      setPicked([]);
    },
  });
  if (result.status === "error") {
    return (
      <Notice tone="bad">
        <Prose text={result.message} />
      </Notice>
    );
  }
  const { evaluated, failed, unknown } = result;
  return (
    <>
      <div className="row">
        <p className="grow">
          <strong>
            {count(failed)} of {plural(evaluated, "row")} {failed === 1 ? "fails" : "fail"}
          </strong>
          , {count(unknown)} unknown.
          <span className="hint">
            The table has {plural(table_rows, "row")}. Up to 50 of each verdict are listed.
            {result.certainty === "unsettled" && " This rule compares rows with each other, so a sample says little."}
          </span>
        </p>
        <Button icon={BookmarkPlus} disabled={picked.length === 0} busy={keep.isPending} onClick={() => keep.mutate()}>
          Save as a test
        </Button>
      </div>
      <DataTable
        label="Sampled rows"
        rows={rows.slice(offset, offset + PAGE)}
        rowKey={({ row }) => row}
        paging={{ limit: PAGE, offset, setOffset }}
        total={rows.length}
        columns={[
          {
            header: "Keep",
            hideHeader: true,
            width: 36,
            cell: ({ row }) => (
              <Checkbox
                aria-label={`Keep row ${row}`}
                checked={picked.includes(row)}
                onChange={(on) => setPicked(on ? [...picked, row] : picked.filter((it) => it !== row))}
              />
            ),
          },
          { header: "Verdict", width: 90, cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
          { header: "Row", width: 70, cell: ({ row }) => <span className="muted">{count(row)}</span> },
          ...columns.map(({ name }, place) => ({
            header: name,
            cell: ({ cells }: Schemas["TrialRow"]) => <Value value={cells[place]} />,
          })),
        ]}
      />
    </>
  );
}

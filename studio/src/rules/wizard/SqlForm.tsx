import { useEffect, useEffectEvent, useMemo } from "react";

import { fetchColumns, useTableNames } from "../../api/catalog";
import { api } from "../../api/client";
import { CodeEditor, type KnownColumn, slotsIn, sqlWith } from "../../editor";
import { unique } from "../../lib/collections";
import { Checkbox, Disclosure, Field, MultiPicker, Prose, Select } from "../../ui";
import { Joins } from "../builder/Joins";
import { ownChoices } from "../builder/OperandPicker";
import { aliasOf } from "../builder/tree";
import { DIALECT_NAMES, meaningOf } from "../words";
import { AiButtons } from "./AiButtons";
import type { Definition, StepProps } from "./draft";

const DIALECTS = (["standard", "spark", "tsql"] as const).map((value) => ({ value, label: DIALECT_NAMES[value] }));
const LEVELS = [
  { value: "row", label: "Each row (row level)" },
  { value: "dataset", label: "The whole table (dataset level)" },
] as const;

export function SqlForm(props: StepProps & { columns: readonly KnownColumn[] }) {
  const { draft, define, verdict, columns } = props;
  const { definition } = draft;
  const { joins, level, violations } = definition;
  const listsViolations = violations != null;
  const text = violations ?? definition.sql ?? "";
  const isQuery = listsViolations || !!level;
  const tables = useTableNames();
  const query = { dialect: definition.dialect ?? undefined };
  const functions = api.useQuery("get", "/api/v1/authoring/sql", { params: { query } }, { staleTime: Infinity }).data
    ?.functions;

  const language = useMemo(() => {
    const aliases = Object.fromEntries((joins ?? []).map((join) => [aliasOf(join), join.table]));
    return sqlWith({ columns, slots: true, tables, functions, aliases, columnsOf: fetchColumns });
  }, [columns, tables, functions, joins]);
  const problems = verdict.isStale ? undefined : verdict.analysis?.problems;
  const marks = useMemo(
    () =>
      (problems ?? []).flatMap(({ from, to, message, level }) =>
        from == null ? [] : [{ from, to: to ?? from, message, severity: level }],
      ),
    [problems],
  );

  // The engine says which shape the text has, and the settings of the other shape are dropped.
  const found = listsViolations || verdict.isStale ? undefined : verdict.analysis?.is_query;
  const follow = useEffectEvent((isFull: boolean) => {
    if (isFull && !level) define({ level: "row" });
    if (!isFull && level) define({ level: undefined, merge_on: undefined });
  });
  useEffect(() => {
    if (found !== undefined) follow(found);
  }, [found]);

  const { gist, rest } = meaningOf(definition);
  const slots = slotsIn(text).filter((slot) => !Object.hasOwn(definition.params ?? {}, slot));
  return (
    <>
      <div className="stack tight">
        <div className="row">
          <Select
            aria-label="Dialect"
            options={DIALECTS}
            value={definition.dialect ?? "standard"}
            onChange={(dialect) => define({ dialect: dialect === "standard" ? undefined : dialect })}
          />
          <span className="grow" />
          <AiButtons {...props} canImprove={text.trim() !== ""} />
        </div>
        <CodeEditor
          label="SQL"
          lines={8}
          language={language}
          marks={marks}
          placeholder={"{{price}} > 0\n\nA predicate, with any JOINs after it; or a SELECT that reads {{input_view}}."}
          value={text}
          onChange={(next) => define(listsViolations ? { violations: next } : { sql: next })}
        />
        <p className="muted">
          <strong>{gist}</strong> <Prose text={rest} />
        </p>
      </div>
      {isQuery && (
        <QuerySettings
          definition={definition}
          define={define}
          keys={unique([...slots, ...columns.map(({ name }) => name)])}
        />
      )}
      {(!isQuery || !!joins?.length) && (
        <Disclosure title="Joins" hint="Choose tables and keys, in place of typing JOIN" open={!!joins?.length}>
          <Joins joins={joins ?? []} own={ownChoices(slots, columns)} onChange={(next) => define({ joins: next })} />
        </Disclosure>
      )}
    </>
  );
}

function QuerySettings({
  definition,
  define,
  keys,
}: Pick<StepProps, "define"> & { definition: Definition; keys: string[] }) {
  const { sql, violations, level } = definition;
  const text = violations ?? sql;
  return (
    <>
      <div className="columns">
        <Field label="Applies to">
          <Select
            options={LEVELS}
            value={level ?? "row"}
            onChange={(next) => define({ level: next, sql: text, violations: undefined, merge_on: undefined })}
          />
        </Field>
        {level !== "dataset" && (
          <Field label="Merge results back on" hint="The columns by which the query's rows find the table's.">
            <MultiPicker
              className="mono"
              options={keys}
              create={(name) => `Use “${name}”`}
              value={definition.merge_on ?? []}
              onChange={(merge_on) => define({ merge_on })}
            />
          </Field>
        )}
      </div>
      {level !== "dataset" && (
        <Checkbox
          label="The query returns only the rows that fail"
          checked={violations != null}
          onChange={(on) =>
            define(
              on
                ? { violations: text, sql: undefined, level: undefined }
                : { sql: text, violations: undefined, level: "row" },
            )
          }
        />
      )}
    </>
  );
}

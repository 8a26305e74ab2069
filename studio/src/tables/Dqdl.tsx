import { Play } from "lucide-react";
import { useMemo } from "react";

import { useTableNames } from "../api/catalog";
import { api } from "../api/client";
import { CodeEditor, dqdl, wordAt } from "../editor";
import { count, plural } from "../lib/format";
import { Button, Card, DataTable, Empty, ErrorNotice, Facts, Notice, Pairs, Picker, Prose, StatusBadge } from "../ui";
import { Diagnostics } from "./checks/Diagnostics";
import { useChecks, useWorkspace } from "./workspace";

const EXAMPLE = 'Rules = [\n  IsComplete "id",\n  ReferentialIntegrity "sku" "reference.sku" = 1.0\n]';

export function Dqdl() {
  const workspace = useWorkspace();
  const { table, details, generation, definition, define } = workspace;
  const tables = useTableNames();
  const text = definition.dqdl ?? "";
  const { query, isStale } = useChecks(workspace, 300);
  const preview = isStale ? undefined : query.data;
  const marks = useMemo(
    () =>
      (preview?.diagnostics ?? []).flatMap(({ location, message, level }) =>
        location ? [{ ...wordAt(text, location.line, location.column), message, severity: level }] : [],
      ),
    [preview, text],
  );
  const names = new Set(query.data?.checks.filter(({ origin }) => origin === "dqdl").map(({ name }) => name));
  const trial = api.useMutation("post", "/api/v1/tables/{table}/try", { meta: { inlineError: true, readOnly: true } });
  const tried = trial.variables?.body.definition === definition ? trial.data : undefined;
  if (!define && !text) return <Empty title="This table has no DQDL ruleset" />;

  const tryIt = define && (
    <Button
      small
      icon={Play}
      disabled={!preview?.valid || !text}
      busy={trial.isPending}
      onClick={() => trial.mutate({ params: { path: { table } }, body: { definition } })}
    >
      Try on a sample
    </Button>
  );
  return (
    <div className="with-aside">
      <div className="stack">
        <Card
          title="Ruleset"
          description="Each of its rules becomes a check, beside the table's others."
          actions={tryIt}
        >
          <CodeEditor
            label="DQDL"
            lines={12}
            language={dqdl}
            marks={marks}
            placeholder={EXAMPLE}
            value={text}
            onChange={define && ((next) => define({ dqdl: next || undefined }))}
          />
          <ErrorNotice error={query.error ?? trial.error} />
          {query.data && <Diagnostics preview={query.data} />}
          {text && preview?.valid && <Notice tone="good">It makes {plural(names.size, "check")}.</Notice>}
        </Card>
        {tried && (
          <DataTable
            label="Results on a sample"
            rows={tried.checks.filter(({ name }) => names.has(name))}
            rowKey={({ name }) => name}
            empty={<Empty title="The table could not be read">{tried.error}</Empty>}
            columns={[
              {
                header: "Rule",
                cell: ({ name, message }) => (
                  <>
                    <code>{name}</code>
                    <span className="hint">
                      <Prose text={message} />
                    </span>
                  </>
                ),
              },
              { header: "On the sample", cell: ({ status }) => <StatusBadge status={status} /> },
              {
                header: "Failed",
                align: "right",
                cell: ({ failed, evaluated }) => `${count(failed)} of ${count(evaluated)}`,
              },
            ]}
          />
        )}
      </div>
      <Card title="Reference aliases" description="The ruleset's names for other tables.">
        {define ? (
          <Pairs
            key={`${generation} ${details.draft_revision}`}
            noun="alias"
            value={definition.aliases}
            onChange={(aliases) => define({ aliases })}
            initial=""
            control={(control) => <Picker {...control} options={tables} placeholder="Table…" />}
          />
        ) : (
          <Facts facts={definition.aliases ?? {}} />
        )}
      </Card>
    </div>
  );
}

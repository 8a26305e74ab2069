import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, EyeOff, Sparkles } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, bodyOf, http, type Schemas } from "../../api/client";
import { usePaging } from "../../lib/address";
import { count, percent, plural } from "../../lib/format";
import { links } from "../../lib/links";
import { pageOf } from "../../lib/lists";
import { BarBadge } from "../../results/parts/Marks";
import { RuleBody } from "../../rules/RuleBody";
import {
  Badge,
  Button,
  Card,
  Checkbox,
  DataTable,
  Empty,
  Failure,
  LinkButton,
  Loading,
  Notice,
  Prose,
  Toolbar,
} from "../../ui";
import { columnKey, useChecks, useWorkspace, withColumn, type Workspace } from "../workspace";
import { CheckDialog } from "./CheckDialog";
import type { Entry } from "./lines";

type Suggestion = Schemas["Suggestion"];

export function Suggestions() {
  const workspace = useWorkspace();
  const { table, define } = workspace;
  const [ai, setAi] = useState(false);
  const hasAi = api.useQuery("get", "/api/v1/ai").data?.enabled;
  const query = useQuery({
    queryKey: ["suggestions", table, ai],
    queryFn: () =>
      bodyOf(http.POST("/api/v1/tables/{table}/suggestions", { params: { path: { table } }, body: { ai } })),
    enabled: !!define,
    staleTime: Infinity,
    gcTime: 0,
  });
  if (!define) return <Empty title="Suggestions need the role author" />;
  return (
    <>
      <Toolbar
        hint={
          query.isPending
            ? "Reading the table and trying checks on it…"
            : "Each was tried on today's data. Nothing is applied until you keep it."
        }
      >
        {hasAi && <Checkbox label="Also ask the language model" checked={ai} onChange={setAi} />}
      </Toolbar>
      {query.isPending && <Loading rows={8} />}
      {query.error && <Failure error={query.error} retry={query.refetch} />}
      {query.data && <Proposals key={query.dataUpdatedAt} workspace={workspace} found={query.data} />}
    </>
  );
}

function Proposals({ workspace, found }: { workspace: Workspace; found: Schemas["Suggestions"] }) {
  const { table, definition, define } = workspace;
  const navigate = useNavigate();
  const paging = usePaging();
  // The server knows only the checks in force, and not those that were kept since.
  const applied = new Set(useChecks(workspace).query.data?.checks.map(({ name }) => name));
  const checks = found.checks.filter(({ rule, name }) => !rule && !applied.has(name));
  const sensitive = found.sensitive.filter(
    ({ column }) => !definition.columns?.[columnKey(definition, column)]?.sensitive,
  );
  const [dropped, setDropped] = useState<ReadonlySet<object>>(new Set());
  const [adjusted, setAdjusted] = useState<ReadonlyMap<Suggestion, Entry>>(new Map());
  const [adjusting, setAdjusting] = useState<Suggestion>();
  const entryOf = (suggestion: Suggestion) => adjusted.get(suggestion) ?? suggestion.check;
  const isKept = (item: object) => !dropped.has(item);
  const keeping = (item: object) => ({
    checked: isKept(item),
    onChange: (on: boolean) => setDropped(new Set(on ? [...dropped].filter((it) => it !== item) : [...dropped, item])),
  });
  const all = [...checks, ...sensitive];
  const kept = all.filter(isKept).length;

  function apply() {
    const { columns } = sensitive
      .filter(isKept)
      .reduce((now, { column }) => withColumn(now, column, { sensitive: true }), definition);
    define?.({ columns, checks: [...(definition.checks ?? []), ...checks.filter(isKept).map(entryOf)] });
    void navigate(`${links.table(table)}/checks`);
  }

  const actions = all.length > 0 && (
    <>
      <Button variant="ghost" onClick={() => setDropped(new Set(kept ? all : []))}>
        {kept ? "Drop all" : "Keep all"}
      </Button>
      <Button variant="primary" icon={Check} disabled={kept === 0} onClick={apply}>
        Keep {plural(kept, "suggestion")}
      </Button>
    </>
  );
  return (
    <>
      {found.notes.map((note) => (
        <Notice key={note} tone="warn">
          <Prose text={note} />
        </Notice>
      ))}
      <Card flush title="Suggested checks" actions={actions}>
        <DataTable
          label="Suggested checks"
          {...pageOf(checks, paging)}
          rowKey={(_, index) => index}
          empty={
            <Empty icon={Sparkles} title="No check to suggest">
              The table's checks already cover what its data shows.
            </Empty>
          }
          columns={[
            { header: "Keep", width: 50, cell: (it) => <Checkbox aria-label={`Keep ${it.name}`} {...keeping(it)} /> },
            {
              header: "Check",
              cell: (it) => (
                <>
                  <strong className="name">{it.name}</strong>{" "}
                  {adjusted.has(it) && <Badge tone="accent">Adjusted</Badge>}
                  <span className="hint">
                    <Prose text={it.reason} />
                  </span>
                </>
              ),
            },
            {
              header: "Passes today",
              align: "right",
              cell: (it) => (
                <>
                  {percent(it.pass_rate, 2)}
                  {it.failed > 0 && (
                    <span className="hint">
                      {count(it.failed)} of {count(it.evaluated)} fail
                    </span>
                  )}
                </>
              ),
            },
            { header: "Threshold", cell: (it) => <BarBadge bar={entryOf(it)} /> },
            {
              header: "Adjust",
              hideHeader: true,
              align: "right",
              cell: (it) => (
                <Button small variant="ghost" aria-label={`Adjust ${it.name}`} onClick={() => setAdjusting(it)}>
                  Adjust
                </Button>
              ),
            },
          ]}
        />
      </Card>
      {sensitive.length > 0 && (
        <Card
          title={
            <span className="row">
              <EyeOff /> Columns to mask
            </span>
          }
        >
          {sensitive.map((it) => (
            <Checkbox key={it.column} label={it.column} hint={<Prose text={it.reason} />} {...keeping(it)} />
          ))}
        </Card>
      )}
      {found.checks.map((it, index) => it.rule && <WrittenRule key={index} suggestion={it} rule={it.rule} />)}
      {adjusting && (
        <CheckDialog
          workspace={workspace}
          start={entryOf(adjusting)}
          onKeep={(entry) => setAdjusted(new Map([...adjusted, [adjusting, entry]]))}
          onClose={() => setAdjusting(undefined)}
        />
      )}
    </>
  );
}

/** A model's rule takes the same way as any other: a draft, then a review. */
function WrittenRule({
  suggestion: { check, reason, failed, evaluated },
  rule,
}: {
  suggestion: Suggestion;
  rule: Schemas["RuleDefinition"];
}) {
  const save = useMutation({
    meta: { success: "Draft saved" },
    mutationFn: () => http.POST("/api/v1/rules", { body: { name: check.rule, definition: rule } }),
  });
  const action = save.isSuccess ? (
    <LinkButton small to={links.rule(check.rule)}>
      Open the draft
    </LinkButton>
  ) : (
    <Button small busy={save.isPending} onClick={() => save.mutate()}>
      Save as a draft rule
    </Button>
  );
  return (
    <Card
      title={check.rule}
      description={`Written by a model. ${reason} Today it fails ${count(failed)} of ${plural(evaluated, "row")}.`}
      actions={action}
    >
      <RuleBody definition={rule} />
    </Card>
  );
}

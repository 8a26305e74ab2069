import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";

import { useBuiltins, useColumns } from "../../api/catalog";
import { api, bodyOf, http } from "../../api/client";
import { ApiError } from "../../api/error";
import { missingArgument } from "../../arguments";
import { RuleChoices } from "../../arguments/RuleChoices";
import { links } from "../../lib/links";
import { Dialog, LinkButton, Loaded, Loading, Prose } from "../../ui";
import type { Workspace } from "../workspace";
import { CheckFields } from "./CheckFields";
import { type Entry, splitRule } from "./lines";
import { type RuleForm, useApprovedRules, useRuleForm } from "./useRule";

interface CheckDialogProps {
  workspace: Workspace;
  /** Without it, a rule is chosen first. */
  start?: Entry;
  /** The place of the entry that it would replace. */
  replaces?: number;
  /** The column that a new check is meant for. */
  column?: string;
  onKeep: (entry: Entry) => void;
  onClose: () => void;
}

export function CheckDialog(props: CheckDialogProps) {
  const [start, setStart] = useState(props.start);
  const [builtins, approved] = [useBuiltins(), useApprovedRules()];
  if (start) return <Settings {...props} start={start} isNew={!props.start} />;
  const write = (
    <LinkButton icon={Plus} to={`${links.newRule}?table=${encodeURIComponent(props.workspace.table)}`}>
      Write a new rule
    </LinkButton>
  );
  return (
    <Dialog
      wide
      title={props.column ? `Apply a rule to ${props.column}` : "Apply a rule"}
      onClose={props.onClose}
      footer={write}
      error={builtins.error ?? approved.error}
    >
      {builtins.data && approved.data ? (
        <RuleChoices
          groups={{
            "Approved rules": approved.data
              .filter(({ readable }) => readable)
              .map(({ name, description }) => ({ name, summary: description })),
            "Built-in checks": builtins.data
              .map(({ doc }) => doc)
              .filter(({ name }) => !approved.data.some((it) => it.name === name)),
          }}
          onPick={(rule) => setStart({ rule })}
        />
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}

function Settings({
  workspace,
  start,
  isNew,
  replaces,
  column,
  onKeep,
  onClose,
}: CheckDialogProps & { start: Entry; isNew: boolean }) {
  const { table, definition } = workspace;
  const columns = useColumns(table);
  const policy = api.useQuery("get", "/api/v1/settings").data;
  const [edited, setEdited] = useState<Entry>();
  const form = useRuleForm((edited ?? start).rule);
  const entry = edited ?? (form.data ? withSlotsMapped(start, form.data, columns, isNew ? column : undefined) : start);

  const keep = useMutation({
    meta: { inlineError: true, readOnly: true },
    async mutationFn() {
      const { fields = [], eachField, isRegistered } = form.data ?? {};
      const missing = missingArgument(
        fields,
        entry.each && eachField ? { ...entry.with, [eachField.name]: entry.each } : entry.with,
      );
      // The server would take an empty slot for a column of its name, and find out only in a run.
      if (missing && isRegistered) throw new Error(missing);
      const entries = definition.checks ?? [];
      const preview = (checks: Entry[]) =>
        bodyOf(
          http.POST("/api/v1/tables/{table}/preview", {
            params: { path: { table } },
            body: { definition: { ...definition, checks } },
          }),
        );
      const others = entries.filter((_, place) => place !== replaces);
      const { valid, diagnostics } = await preview([...others, entry]);
      if (valid) return;
      // Another entry's mistake must not keep this one from being put right.
      const known = new Set((await preview(others)).diagnostics.map(({ message }) => message));
      const own = diagnostics.filter(({ message }) => !known.has(message));
      if (own.length > 0)
        throw missing ? new Error(missing) : new ApiError(422, "invalid", "The check has a mistake.", own);
    },
    onSuccess() {
      onKeep(entry);
      onClose();
    },
  });
  return (
    <Dialog
      wide
      title={splitRule(entry.rule).name}
      description={form.data?.summary && <Prose text={form.data.summary} />}
      onClose={onClose}
      error={keep.error}
      submit={{
        label: isNew ? "Apply" : "Done",
        busy: keep.isPending,
        disabled: !form.data,
        onSubmit: () => keep.mutate(),
      }}
    >
      <Loaded query={form}>
        {(rule) => (
          <CheckFields
            entry={entry}
            onChange={(part) => {
              setEdited({ ...entry, ...part });
              keep.reset();
            }}
            rule={rule}
            columns={columns}
            inherited={{ ...policy?.defaults, ...definition.defaults, ...rule.settings }}
          />
        )}
      </Loaded>
    </Dialog>
  );
}

/** A slot that is left out is the column of its name, which the form then shows. `column` takes the first that is free. */
function withSlotsMapped(
  entry: Entry,
  rule: RuleForm,
  columns: readonly { name: string }[],
  column: string | undefined,
): Entry {
  const given = { ...entry.with };
  const slots = rule.fields.filter((field) => field.kind === "column" && !(entry.each && field === rule.eachField));
  for (const { name } of rule.isRegistered ? slots : []) {
    const same = columns.find((it) => it.name.toLowerCase() === name.toLowerCase());
    if (same) given[name] ??= same.name;
  }
  const free = rule.eachField ?? slots.find(({ name }) => !given[name]);
  if (column && free && !Object.values(given).includes(column))
    given[free.name] = free.kind === "columns" ? [column] : column;
  return { ...entry, with: given };
}

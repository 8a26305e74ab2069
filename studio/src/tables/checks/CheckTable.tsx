import clsx from "clsx";
import { Pencil, Plus, Tag, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Paging } from "../../lib/address";
import { removed } from "../../lib/collections";
import { words } from "../../lib/format";
import { links } from "../../lib/links";
import { BarBadge } from "../../results/parts/Marks";
import { SEVERITIES } from "../../results/parts/vocabulary";
import { Badge, DataTable, IconButton, Select, SeverityBadge } from "../../ui";
import type { Applied, Entry, Line } from "./lines";
import { VersionSelect } from "./VersionSelect";

/** Changes to the definition's entries, each named by its place. */
export interface Editor {
  entries: readonly Entry[];
  add: (column?: string) => void;
  open: (place: number) => void;
  change: (place: number, entry: Entry) => void;
  remove: (place: number) => void;
}

interface CheckTableProps {
  view: "column" | "rule";
  rows: Line[];
  total: number;
  paging: Paging;
  editor?: Editor;
  empty: ReactNode;
}

/** A check that an entry made, and that this person may change. */
interface Editable {
  entry: Entry;
  change: (part: Partial<Entry>) => void;
  open: () => void;
  remove: () => void;
}

function editable(check: Applied, editor: Editor | undefined): Editable | undefined {
  const place = check.entry;
  const entry = place == null ? undefined : editor?.entries[place];
  if (place == null || !editor || !entry) return undefined;
  // Of an entry with `each`, only this check's columns go.
  const each = entry.each ?? [];
  const fits = each
    .map((item) => [item].flat())
    .map((names) => (names.every((name) => check.columns.includes(String(name))) ? names.length : 0));
  const own = fits.indexOf(Math.max(1, ...fits));
  return {
    entry,
    change: (part) => editor.change(place, { ...entry, ...part }),
    open: () => editor.open(place),
    remove: () =>
      each.length > 1 && own >= 0 ? editor.change(place, { ...entry, each: removed(each, own) }) : editor.remove(place),
  };
}

export function CheckTable({ view, editor, ...table }: CheckTableProps) {
  const starts = (index: number) => table.rows[index - 1]?.group !== table.rows[index]?.group;
  const ofCheck = (cell: (check: Applied, edit?: Editable) => ReactNode) => (line: Line) =>
    line.check && cell(line.check, editable(line.check, editor));
  return (
    <DataTable
      label="Checks"
      {...table}
      rowKey={({ group, check }) => `${group}\n${check?.name}`}
      rowClass={(_, index) => clsx("grouped", { continues: !starts(index) })}
      columns={[
        { header: words(view), cell: (line, index) => starts(index) && <Group line={line} editor={editor} /> },
        {
          header: "Check",
          cell: ({ check }) =>
            check ? (
              <Name check={check} shared={editable(check, editor)?.entry.each?.length} />
            ) : (
              <span className="muted">No checks</span>
            ),
        },
        { header: "Version", cell: ofCheck(version) },
        { header: "Severity", cell: ofCheck(severity) },
        {
          header: "Threshold",
          cell: ofCheck((check, edit) =>
            edit ? (
              <button type="button" className="text-button" onClick={edit.open}>
                <span className="sr-only">Threshold of {check.name}: </span>
                <BarBadge bar={check.bar} />
              </button>
            ) : (
              <BarBadge bar={check.bar} />
            ),
          ),
        },
        { header: "Gate", cell: ofCheck(gate) },
        !!editor && {
          header: "Actions",
          hideHeader: true,
          align: "right",
          cell: ofCheck(
            ({ name }, edit) =>
              edit && (
                <>
                  <IconButton small label={`Edit ${name}`} icon={Pencil} onClick={edit.open} />
                  <IconButton small label={`Remove ${name}`} icon={Trash2} onClick={edit.remove} />
                </>
              ),
          ),
        },
      ]}
    />
  );
}

function Group({ line: { group, column }, editor }: { line: Line; editor?: Editor }) {
  return (
    <div className="row">
      <strong className="name">{group}</strong>
      {column && <span className="hint nowrap">{column.type}</span>}
      {column && editor && (
        <IconButton small label={`Apply a rule to ${group}`} icon={Plus} onClick={() => editor.add(column.name)} />
      )}
    </div>
  );
}

function Name({
  check: { name, rule, version, origin, tags, references },
  shared = 1,
}: {
  check: Applied;
  shared?: number;
}) {
  return (
    <div className="row wrap">
      <span className="name">{version == null ? name : <Link to={links.ruleVersion(rule, version)}>{name}</Link>}</span>
      {origin === "tag" && (
        <Badge tone="accent" icon={Tag} title="The column's tag applies this rule">
          By tag: {tags.join(", ")}
        </Badge>
      )}
      {origin === "dqdl" && <Badge>DQDL</Badge>}
      {origin === "type" && <Badge>Declared type</Badge>}
      {shared > 1 && (
        <Badge title="They share their settings, so a change to one is a change to all">1 of {shared}</Badge>
      )}
      {references.length > 0 && <span className="hint">reads {references.join(", ")}</span>}
    </div>
  );
}

function version({ name, version, pinned, origin }: Applied, edit?: Editable) {
  if (version == null) return <span className="muted">{origin === "dqdl" ? "–" : "Built in"}</span>;
  if (!edit) return pinned ? `Pinned to v${version}` : `Latest (v${version})`;
  return (
    <VersionSelect
      className="quiet"
      aria-label={`Version of ${name}`}
      value={edit.entry.rule}
      onChange={(rule) => edit.change({ rule })}
    />
  );
}

function severity(check: Applied, edit?: Editable) {
  if (!edit) return <SeverityBadge severity={check.severity} />;
  return (
    <span className={clsx("severity", check.severity)}>
      <Override
        label={`Severity of ${check.name}`}
        choices={SEVERITIES}
        inForce={check.severity}
        value={edit.entry.severity}
        onChange={(severity) => edit.change({ severity })}
      />
    </span>
  );
}

function gate(check: Applied, edit?: Editable) {
  if (!edit) return words(check.gate);
  return (
    <Override
      label={`Gate of ${check.name}`}
      choices={["block", "reject", "warn"] as const}
      inForce={check.gate}
      value={edit.entry.gate}
      onChange={(gate) => edit.change({ gate })}
    />
  );
}

interface OverrideProps<T> {
  label: string;
  choices: readonly T[];
  inForce: T;
  value: T | null | undefined;
  onChange: (value: T | undefined) => void;
}

function Override<T extends string>({ label, choices, inForce, value, onChange }: OverrideProps<T>) {
  const inherited = { value: "" as const, label: value ? "Default" : `${words(inForce)} (default)` };
  const options = [inherited, ...choices.map((choice) => ({ value: choice, label: words(choice) }))];
  return (
    <Select<T | "">
      className="quiet"
      aria-label={label}
      options={options}
      value={value}
      onChange={(next) => onChange(next || undefined)}
    />
  );
}

import { ListChecks, Plus, SearchX, Sparkles } from "lucide-react";
import { useState } from "react";

import { useColumns } from "../../api/catalog";
import { usePaging } from "../../lib/address";
import { removed, replaced } from "../../lib/collections";
import { plural } from "../../lib/format";
import { links } from "../../lib/links";
import { mentions, pageOf, useQueryChoice } from "../../lib/lists";
import { useSearch } from "../../lib/useSearch";
import { Button, DataTable, Empty, LinkButton, Loaded, SearchInput, Segmented } from "../../ui";
import { useChecks, useWorkspace } from "../workspace";
import { CheckDialog } from "./CheckDialog";
import { type Editor, CheckTable } from "./CheckTable";
import { Diagnostics } from "./Diagnostics";
import { byColumn, byRule, type Entry } from "./lines";

const VIEWS = [
  { value: "column", label: "By column" },
  { value: "rule", label: "By rule" },
] as const;

export function Checks() {
  const workspace = useWorkspace();
  const { table, definition, define } = workspace;
  const entries = definition.checks ?? [];
  const columns = useColumns(table);
  const { query, isStale } = useChecks(workspace);
  const [view = "column", setView] = useQueryChoice("by", ["column", "rule"] as const);
  const search = useSearch("search");
  const paging = usePaging();
  const [editing, setEditing] = useState<{ place?: number; column?: string }>();

  // Until the server has caught up, a check's place may be that of another entry.
  const editor: Editor | undefined = define && {
    entries,
    add: (column) => setEditing({ column }),
    open: (place) => isStale || setEditing({ place }),
    change: (place, entry) => isStale || define({ checks: replaced(entries, place, entry) }),
    remove: (place) => isStale || define({ checks: removed(entries, place) }),
  };
  const keep = (entry: Entry) =>
    define?.({ checks: editing?.place === undefined ? [...entries, entry] : replaced(entries, editing.place, entry) });

  return (
    <>
      <div className="row wrap">
        <Segmented label="View" value={view} onChange={setView} options={VIEWS} />
        <SearchInput label="Search checks" {...search.input} />
        <span className="muted grow">{query.data?.valid && plural(query.data.checks.length, "check")}</span>
        {editor && (
          <>
            <LinkButton icon={Sparkles} to={`${links.table(table)}/checks/suggestions`}>
              Suggest rules
            </LinkButton>
            <Button variant="primary" icon={Plus} onClick={() => editor.add()}>
              Apply a rule
            </Button>
          </>
        )}
      </div>
      <Loaded query={query}>
        {(preview) => {
          const all = view === "rule" ? byRule(preview.checks) : byColumn(preview.checks, columns);
          const lines = all.filter(({ group, check }) => mentions(search.query ?? "", group, check?.name, check?.rule));
          const empty = search.query ? (
            <Empty icon={SearchX} title="Nothing matches" />
          ) : (
            <Empty icon={ListChecks} title="No rules are applied yet" />
          );
          return (
            <div className="stack" aria-busy={isStale}>
              <Diagnostics preview={preview} />
              {preview.valid ? (
                <CheckTable view={view} {...pageOf(lines, paging)} editor={editor} empty={empty} />
              ) : (
                editor && <Entries editor={editor} />
              )}
            </div>
          );
        }}
      </Loaded>
      {editing && (
        <CheckDialog
          workspace={workspace}
          start={editing.place === undefined ? undefined : entries[editing.place]}
          replaces={editing.place}
          column={editing.column}
          onKeep={keep}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

/** A definition with a mistake makes no checks, so its entries are listed as they are written. */
function Entries({ editor }: { editor: Editor }) {
  return (
    <DataTable
      label="Applied rules"
      rows={editor.entries}
      rowKey={(_, place) => place}
      columns={[
        { header: "Rule", cell: ({ rule }) => <code>{rule}</code> },
        {
          header: "Arguments",
          cell: (entry) => <code className="clamp">{JSON.stringify({ ...entry.with, each: entry.each })}</code>,
        },
        {
          header: "Actions",
          hideHeader: true,
          align: "right",
          cell: (_, place) => (
            <>
              <Button small variant="ghost" onClick={() => editor.open(place)}>
                Edit
              </Button>
              <Button small variant="ghost" onClick={() => editor.remove(place)}>
                Remove
              </Button>
            </>
          ),
        },
      ]}
    />
  );
}

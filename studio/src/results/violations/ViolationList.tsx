import clsx from "clsx";
import { SearchX } from "lucide-react";
import { useState } from "react";

import type { Schemas } from "../../api/client";
import type { Paging } from "../../lib/address";
import { count, plural } from "../../lib/format";
import { useMe } from "../../shell/session";
import { Button, Checkbox, DataTable, Empty } from "../../ui";
import { type Violation, violationColumns } from "./columns";
import { DispositionDialog } from "./DispositionDialog";
import { ViolationDialog } from "./ViolationDialog";

export interface Filter {
  table: string;
  check?: string;
  disposition?: Schemas["Disposition"];
  key?: string;
}

interface ListProps {
  run: string;
  filter: Filter;
  items: Violation[];
  total: number;
  paging: Paging;
  /** Whether these rows are standing in while those asked for load. */
  stale: boolean;
}

export function ViolationList({ run, filter, items, total, paging, stale }: ListProps) {
  const mayDecide = useMe().may("author");
  const [selected, setSelected] = useState<number[] | "all">([]);
  const [deciding, setDeciding] = useState(false);
  const [opened, setOpened] = useState<Violation>();
  const pageIds = items.map(({ id }) => id);
  const isSelected = (id: number) => selected === "all" || selected.includes(id);
  const chosen = selected === "all" ? total : selected.length;

  function select(ids: number[], on: boolean) {
    const others = (selected === "all" ? pageIds : selected).filter((id) => !ids.includes(id));
    setSelected(on ? [...others, ...ids] : others);
  }

  return (
    <div className={clsx("stack tight", { stale })}>
      <div className="row wrap selection-bar">
        <span role="status" className={clsx({ muted: chosen === 0 })}>
          {chosen > 0 ? `${count(chosen)} of ${count(total)} selected` : plural(total, "violation")}
        </span>
        {mayDecide && total > 0 && (
          <Button small variant="ghost" disabled={stale} onClick={() => setSelected(chosen < total ? "all" : [])}>
            {chosen < total ? `Select all ${count(total)}` : "Select none"}
          </Button>
        )}
        {chosen > 0 && (
          <Button small variant="primary" onClick={() => setDeciding(true)}>
            Set disposition
          </Button>
        )}
      </div>
      <DataTable<Violation>
        label="Failing rows"
        rows={items}
        rowKey={({ id }) => id}
        rowClass={({ id }) => (isSelected(id) ? "selected" : undefined)}
        paging={paging}
        total={total}
        columns={[
          mayDecide && {
            width: 36,
            header: (
              <Checkbox
                aria-label="Select this page"
                disabled={stale}
                checked={pageIds.every(isSelected)}
                onChange={(on) => select(pageIds, on)}
              />
            ),
            cell: ({ id }) => (
              <Checkbox
                aria-label={`Select violation ${id}`}
                disabled={stale}
                checked={isSelected(id)}
                onChange={(on) => select([id], on)}
              />
            ),
          },
          ...violationColumns(items, setOpened),
        ]}
        empty={<Empty icon={SearchX} title="No violation matches" />}
      />
      {opened && <ViolationDialog violation={opened} onClose={() => setOpened(undefined)} />}
      {deciding && (
        <DispositionDialog
          run={run}
          filter={selected === "all" ? filter : { table: filter.table, ids: selected }}
          chosen={chosen}
          onDone={() => setSelected([])}
          onClose={() => setDeciding(false)}
        />
      )}
    </div>
  );
}

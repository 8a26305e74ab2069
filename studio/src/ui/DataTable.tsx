import clsx from "clsx";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { Key, ReactNode } from "react";

import type { Paging } from "../lib/address";
import { count } from "../lib/format";
import { IconButton } from "./Button";

export interface Column<Row> {
  header: ReactNode;
  cell: (row: Row, index: number) => ReactNode;
  align?: "right";
  width?: number | string;
  /** Keeps the header for screen readers alone, as over a column of buttons. */
  hideHeader?: boolean;
}

interface DataTableProps<Row> {
  label: string;
  rows: readonly Row[];
  /** A `false` stands for a column that doesn't apply. */
  columns: (Column<Row> | false)[];
  rowKey: (row: Row, index: number) => Key;
  rowClass?: (row: Row, index: number) => string | undefined;
  empty?: ReactNode;
  /** With `total`, adds the pager. `rows` is then one page. */
  paging?: Paging;
  total?: number;
}

export function DataTable<Row>(props: DataTableProps<Row>) {
  const { label, rows, rowKey, rowClass, empty, paging, total = 0 } = props;
  const columns = props.columns.filter((column) => column !== false);
  if (rows.length === 0 && total === 0 && empty) return <div className="table-frame">{empty}</div>;
  return (
    <div className="table-frame">
      <div className="table-scroll" role="group" aria-label={label} tabIndex={0}>
        <table className="table" aria-label={label}>
          <thead>
            <tr>
              {columns.map(({ header, align, width, hideHeader }, place) => (
                <th key={place} scope="col" className={align} style={{ width }}>
                  {hideHeader ? <span className="sr-only">{header}</span> : header}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={rowKey(row, index)} className={rowClass?.(row, index)}>
                {columns.map(({ cell, align }, place) => (
                  <td key={place} className={clsx(align)}>
                    {cell(row, index)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {paging && <Pager paging={paging} total={total} />}
    </div>
  );
}

export function Pager({ paging: { limit, offset, setOffset }, total }: { paging: Paging; total: number }) {
  if (total <= limit && offset === 0) return null;
  const lastOffset = Math.max(0, Math.ceil(total / limit) - 1) * limit;
  return (
    <div className="pager">
      <span aria-live="polite">
        {offset < total ? `${count(offset + 1)}–${count(Math.min(offset + limit, total))}` : "None"} of {count(total)}
      </span>
      <IconButton
        small
        label="Previous page"
        icon={ChevronLeft}
        disabled={offset === 0}
        onClick={() => setOffset(Math.min(offset - limit, lastOffset))}
      />
      <IconButton
        small
        label="Next page"
        icon={ChevronRight}
        disabled={offset >= lastOffset}
        onClick={() => setOffset(offset + limit)}
      />
    </div>
  );
}

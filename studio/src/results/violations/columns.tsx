import type { Schemas } from "../../api/client";
import { count, words } from "../../lib/format";
import { Badge, type Column, type Tone, Value } from "../../ui";

export type Violation = Schemas["Violation"];

/** A check can read hundreds of columns. The rest are in the row's dialog. */
const MOST_CELLS = 4;

const TONES: Record<Schemas["Disposition"], Tone> = {
  open: "warn",
  accepted: "accent",
  fixed: "good",
  discarded: "neutral",
};

export function DispositionBadge({ violation: { disposition, decided_by, reason } }: { violation: Violation }) {
  return (
    <Badge tone={TONES[disposition]} title={decided_by ? `${decided_by}: ${reason ?? ""}` : undefined}>
      {words(disposition)}
    </Badge>
  );
}

export function BadCell({ value }: { value: unknown }) {
  return (
    <mark className="bad-cell">
      <Value value={value} />
    </mark>
  );
}

function BadCells({ violation: { values, detail } }: { violation: Violation }) {
  const cells = Object.entries(values);
  return (
    <>
      <div className="row wrap bad-cells">
        {cells.slice(0, MOST_CELLS).map(([column, value]) => (
          <span key={column} className="nowrap">
            <span className="muted">{column}</span> <BadCell value={value} />
          </span>
        ))}
        {cells.length > MOST_CELLS && <span className="muted">and {count(cells.length - MOST_CELLS)} more</span>}
      </div>
      {detail && <span className="hint clamp">{detail}</span>}
    </>
  );
}

/** The columns that suit one page of violations. */
export function violationColumns(items: Violation[], open: (violation: Violation) => void): Column<Violation>[] {
  const keys = [...new Set(items.flatMap(({ key }) => Object.keys(key)))].slice(0, MOST_CELLS);
  return [
    {
      header: "Row",
      width: 70,
      cell: (violation) => (
        <button type="button" className="text-button nowrap" onClick={() => open(violation)}>
          {violation.row == null ? "Whole table" : count(violation.row)}
        </button>
      ),
    },
    ...keys.map((column) => ({
      header: column,
      cell: ({ key }: Violation) => Object.hasOwn(key, column) && <Value value={key[column]} />,
    })),
    { header: "Check", cell: ({ check }) => <span className="clamp">{check}</span> },
    { header: "Bad cells", cell: (violation) => <BadCells violation={violation} /> },
    { header: "Disposition", width: 110, cell: (violation) => <DispositionBadge violation={violation} /> },
  ];
}

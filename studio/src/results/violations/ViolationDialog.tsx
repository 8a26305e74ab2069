import { useState } from "react";

import { count, dateTime } from "../../lib/format";
import { DataTable, Dialog, Facts, Value } from "../../ui";
import { pageOf } from "../../lib/lists";
import { BadCell, DispositionBadge, type Violation } from "./columns";

export function ViolationDialog({ violation, onClose }: { violation: Violation; onClose: () => void }) {
  const { row, file, check, rule, rule_version, key, values, detail, decided_by, decided_at, reason } = violation;
  const [offset, setOffset] = useState(0);
  const cells = Object.entries({ ...key, ...values });
  return (
    <Dialog wide title={row == null ? "The whole table" : `Row ${count(row)}`} description={file} onClose={onClose}>
      <Facts
        facts={{
          Check: check,
          Rule: `${rule} (${rule_version})`,
          Detail: detail,
          Disposition: <DispositionBadge violation={violation} />,
          Decided: decided_by && decided_at && `by ${decided_by}, ${dateTime(decided_at)}`,
          Reason: reason,
        }}
      />
      {cells.length > 0 && (
        <div className="whole-values">
          <DataTable
            label="Cells"
            {...pageOf(cells, { limit: 20, offset, setOffset })}
            rowKey={([column]) => column}
            columns={[
              { header: "Column", width: "30%", cell: ([column]) => <span className="name">{column}</span> },
              {
                header: "Value as it arrived",
                cell: ([column, value]) =>
                  Object.hasOwn(values, column) ? <BadCell value={value} /> : <Value value={value} />,
              },
            ]}
          />
        </div>
      )}
    </Dialog>
  );
}

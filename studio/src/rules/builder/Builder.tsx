import "./builder.css";

import { Plus } from "lucide-react";
import { useState } from "react";

import type { KnownColumn } from "../../editor/sql";
import { unique } from "../../lib/collections";
import { Button, Checkbox, Disclosure, Field, MultiPicker } from "../../ui";
import { Node } from "./Group";
import { Joins } from "./Joins";
import { operandFor, ownChoices, pickerProps, useJoinedChoices } from "./OperandPicker";
import { aliasOf, asGroup, type Condition, type Join, NEW_COMPARISON, renameJoin, slotsOf, spell } from "./tree";

interface BuilderProps {
  condition: Condition;
  onChange: (condition: Condition) => void;
  columns: readonly KnownColumn[];
  params: readonly string[];
}

export function Builder({ condition, onChange, columns, params }: BuilderProps) {
  const { joins = [], filter, group_by: groups = [], ...tree } = condition;
  const [wantsFigures, setWantsFigures] = useState(false);
  const own = ownChoices(unique([...slotsOf(condition), ...params]), columns);
  const joined = useJoinedChoices(joins).flat();
  const groupChoices = [...own, ...groups.map((operand) => ({ operand }))];

  function setJoins(next: Join[]) {
    let renamed: Condition = condition;
    next.forEach((join, index) => {
      const before = joins[index];
      if (next.length === joins.length && before?.table === join.table) {
        renamed = renameJoin(renamed, aliasOf(before), aliasOf(join));
      }
    });
    onChange({ ...renamed, joins: next });
  }

  return (
    <div className="stack">
      <div className="stack tight">
        <h3>A row is valid when</h3>
        <Node
          label="Conditions"
          test={asGroup(tree)}
          scope={{ choices: [...own, ...joined], aggregates: wantsFigures || groups.length > 0 }}
          onChange={(next) => onChange({ ...next, joins, filter, group_by: groups })}
        />
      </div>
      <Disclosure title="Advanced" hint="Joins, filter and group-by" open={!!(joins.length || filter || groups.length)}>
        <div className="stack tight">
          <div>
            <h3>Joins</h3>
            <p className="hint">A joined table's columns can be used in the conditions. No row is counted twice.</p>
          </div>
          <Joins joins={joins} own={own} onChange={setJoins} />
        </div>
        <div className="stack tight">
          <div>
            <h3>Filter</h3>
            <p className="hint">Only the rows for which this holds are checked.</p>
          </div>
          {filter ? (
            <Node
              label="Filter"
              test={asGroup(filter)}
              scope={{ choices: own, aggregates: false }}
              onChange={(next) => onChange({ ...condition, filter: next })}
              onRemove={() => onChange({ ...condition, filter: undefined })}
            />
          ) : (
            <div>
              <Button small icon={Plus} onClick={() => onChange({ ...condition, filter: { all: [NEW_COMPARISON] } })}>
                Add a filter
              </Button>
            </div>
          )}
        </div>
        <Field label="Group by" hint="Each group is judged once, and its verdict goes to all of its rows.">
          <MultiPicker
            {...pickerProps(own)}
            value={groups.map(spell)}
            onChange={(texts) => onChange({ ...condition, group_by: texts.map((it) => operandFor(it, groupChoices)) })}
          />
        </Field>
        {groups.length === 0 && (
          <Checkbox label="Compare figures of the whole table" checked={wantsFigures} onChange={setWantsFigures} />
        )}
      </Disclosure>
    </div>
  );
}

import { useState } from "react";

import { useColumns } from "../../api/catalog";
import { CodeEditor } from "../../editor";
import { Button, Card, Disclosure, Pairs, Segmented } from "../../ui";
import { Builder } from "../builder/Builder";
import { BODY_NAMES } from "../words";
import { BuiltinForm } from "./BuiltinForm";
import { type BodyKind, bodyOfRule, EMPTY_BODIES, isSound, kindOf, type StepProps } from "./draft";
import { ParamInput } from "./ParamInput";
import { Problems } from "./Problems";
import { SampleTable, SlotTags } from "./Slots";
import { SqlForm } from "./SqlForm";

const KINDS = (["builtin", "builder", "sql"] as const).map((value) => ({ value, label: BODY_NAMES[value] }));

export function Implementation(props: StepProps) {
  const { draft, define, verdict } = props;
  const { definition } = draft;
  const kind = kindOf(definition);
  const columns = useColumns(draft.table);
  const [setAside, setSetAside] = useState(EMPTY_BODIES);
  const params = Object.keys(definition.params ?? {});

  function switchTo(next: BodyKind, body = setAside[next]) {
    setSetAside({ ...setAside, [kind]: bodyOfRule(definition) });
    define(bodyOfRule(body));
  }

  const { sql, filter_sql: filterSql } = verdict.analysis ?? {};
  // A filter, and the keys of a grouped query, are no part of the text.
  const convertible = isSound(verdict) && sql && !filterSql && !/^\s*SELECT\b/i.test(sql);
  return (
    <div className="with-aside">
      <Card
        title="How it judges"
        actions={<Segmented label="Written as" value={kind} onChange={switchTo} options={KINDS} />}
      >
        {kind === "builtin" && <BuiltinForm definition={definition} define={define} columns={columns} />}
        {definition.condition && (
          <Builder
            condition={definition.condition}
            onChange={(condition) => define({ condition })}
            columns={columns}
            params={params}
          />
        )}
        {kind === "sql" && <SqlForm {...props} columns={columns} />}
        <Disclosure title="Params" hint="Slots that are values, which each table may set" open={params.length > 0}>
          <Pairs
            noun="param"
            value={definition.params}
            onChange={(next) => define({ params: next })}
            initial={null}
            control={(control) => <ParamInput {...control} />}
          />
        </Disclosure>
        <Problems verdict={verdict} />
      </Card>
      <div className="stack sticky-aside">
        <SampleTable {...props} />
        {kind === "builder" && (
          <Card
            title="Its SQL"
            actions={
              convertible && (
                <Button small variant="ghost" onClick={() => switchTo("sql", { sql })}>
                  Continue in SQL
                </Button>
              )
            }
          >
            {sql ? (
              <CodeEditor label="The builder's SQL" value={sql} />
            ) : (
              <p className="muted">It appears once every condition is complete.</p>
            )}
            {filterSql && (
              <p className="muted">
                Only rows where <code>{filterSql}</code>
              </p>
            )}
          </Card>
        )}
        <SlotTags {...props} />
      </div>
    </div>
  );
}

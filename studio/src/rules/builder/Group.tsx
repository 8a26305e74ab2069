import { ListTree, Plus, X } from "lucide-react";

import { removed, replaced } from "../../lib/collections";
import { Button, IconButton, Segmented } from "../../ui";
import { ComparisonRow, type Scope } from "./ComparisonRow";
import { childrenOf, NEW_COMPARISON, type Test, unwrap, wrap } from "./tree";

interface NodeProps {
  label: string;
  test: Test;
  scope: Scope;
  onChange: (test: Test) => void;
  onRemove?: () => void;
}

/** A node of the tree: a group with all that it holds, or one comparison. */
export function Node({ label, test, scope, onChange, onRemove }: NodeProps) {
  const { negated, inner } = unwrap(test);
  const children = childrenOf(inner);
  const change = (next: Test) => onChange(wrap(next, negated));
  const not = (
    <Button
      small
      className="not"
      aria-label="NOT"
      aria-pressed={negated}
      onClick={() => onChange(wrap(inner, !negated))}
    >
      {negated ? "NOT" : "+ not"}
    </Button>
  );
  const remove = onRemove && <IconButton small label={`Remove ${label.toLowerCase()}`} icon={X} onClick={onRemove} />;

  if (!children) {
    return (
      <div className="comparison" role="group" aria-label={label}>
        {not}
        <div className="row wrap grow">
          <ComparisonRow test={inner} scope={scope} onChange={change} />
        </div>
        {remove}
      </div>
    );
  }

  const kind = inner.any ? "any" : "all";
  const setChildren = (next: Test[]) => change({ [kind]: next });
  return (
    <div className="condition-group" role="group" aria-label={label}>
      <div className="row">
        {not}
        <Segmented
          label="Combine with"
          value={kind}
          onChange={(next) => change({ [next]: children })}
          options={[
            { value: "all", label: "AND" },
            { value: "any", label: "OR" },
          ]}
        />
        <span className="hint grow">{MEANINGS[kind][negated ? 1 : 0]}</span>
        {remove}
      </div>
      <div className="condition-children">
        {children.map((child, index) => (
          <Node
            key={index}
            label={`${childrenOf(unwrap(child).inner) ? "Group" : "Condition"} ${index + 1}`}
            test={child}
            scope={scope}
            onChange={(next) => setChildren(replaced(children, index, next))}
            onRemove={children.length > 1 ? () => setChildren(removed(children, index)) : undefined}
          />
        ))}
        <div className="row">
          <Button small variant="ghost" icon={Plus} onClick={() => setChildren([...children, NEW_COMPARISON])}>
            Add a condition
          </Button>
          <Button
            small
            variant="ghost"
            icon={ListTree}
            onClick={() => setChildren([...children, { [kind === "all" ? "any" : "all"]: [NEW_COMPARISON] }])}
          >
            Add a group
          </Button>
        </div>
      </div>
    </div>
  );
}

const MEANINGS = {
  all: ["all of these hold", "not all of these hold"],
  any: ["at least one of these holds", "none of these holds"],
};

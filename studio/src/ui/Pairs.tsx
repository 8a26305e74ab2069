import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";

import { removed, replaced } from "../lib/collections";
import { Button, IconButton } from "./Button";
import { Input } from "./Field";

interface PairsProps<T> {
  /** What one entry is called, in lower case. */
  noun: string;
  value: Record<string, T> | undefined;
  onChange: (value: Record<string, T>) => void;
  initial: T;
  control: (props: { "aria-label": string; value: T; onChange: (value: T) => void }) => ReactNode;
}

/** Names that people choose, each with a value. It keeps its own rows, so that a name can be empty while it is typed. */
export function Pairs<T>({ noun, value, onChange, initial, control }: PairsProps<T>) {
  const [pairs, setPairs] = useState(() => Object.entries(value ?? {}));
  function change(next: [string, T][]) {
    setPairs(next);
    onChange(Object.fromEntries(next.filter(([name]) => name)));
  }
  return (
    <div className="stack tight">
      {pairs.map(([name, item], index) => (
        <div key={index} className="row pair">
          <Input
            className="mono"
            aria-label={`Name of ${noun} ${index + 1}`}
            aria-invalid={pairs.findIndex(([other]) => other === name) < index}
            placeholder="name"
            value={name}
            onChange={(next) => change(replaced(pairs, index, [next.trim(), item]))}
          />
          <span className="muted">=</span>
          {control({
            "aria-label": `Value of ${noun} ${index + 1}`,
            value: item,
            onChange: (next) => change(replaced(pairs, index, [name, next])),
          })}
          <IconButton
            small
            label={`Remove ${noun} ${index + 1}`}
            icon={X}
            onClick={() => change(removed(pairs, index))}
          />
        </div>
      ))}
      <div>
        <Button small icon={Plus} onClick={() => change([...pairs, ["", initial]])}>
          Add {noun}
        </Button>
      </div>
    </div>
  );
}

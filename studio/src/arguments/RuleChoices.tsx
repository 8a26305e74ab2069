import "./arguments.css";

import { Command } from "cmdk";
import { useState } from "react";

import { mentions } from "../lib/lists";
import { Prose } from "../ui";

const MOST_SHOWN = 100;

interface RuleChoicesProps {
  /** The rules under each heading. */
  groups: Record<string, readonly { name: string; summary?: string | null }[]>;
  onPick: (name: string) => void;
}

/** Rules to choose one from, found by name or by what they do. */
export function RuleChoices({ groups, onPick }: RuleChoicesProps) {
  const [search, setSearch] = useState("");
  const wanted = search.trim().replaceAll(" ", "_");
  const isNamed = ({ name }: { name: string }) => Number(mentions(wanted, name)) + Number(name === wanted);
  const found = Object.entries(groups)
    .map(([heading, rules]) => ({
      heading,
      rules: rules
        .filter((rule) => isNamed(rule) || mentions(search, rule.summary))
        .sort((a, b) => isNamed(b) - isNamed(a)),
    }))
    .filter(({ rules }) => rules.length > 0);
  return (
    <Command shouldFilter={false} label="Find a rule" className="rule-choices">
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder="Find by name, or by what it does…"
      />
      <Command.List>
        {found.map(({ heading, rules }) => (
          <Command.Group key={heading} heading={heading}>
            {rules.slice(0, MOST_SHOWN).map(({ name, summary }) => (
              <Command.Item key={name} value={name} onSelect={() => onPick(name)}>
                <code>{name}</code>
                <span className="hint truncate grow">
                  <Prose text={summary ?? ""} />
                </span>
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
      {found.length === 0 && <p className="hint">Nothing matches.</p>}
    </Command>
  );
}

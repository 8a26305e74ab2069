import { ToggleGroup } from "radix-ui";
import { NavLink } from "react-router";

import { count } from "../lib/format";
import { type Option, spelledOut } from "./Field";

export interface Tab {
  to: string;
  label: string;
  count?: number;
  /** Whether only this exact address counts, as for the first tab of a page. */
  end?: boolean;
}

/** The views of a page, each with its own address. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ to, label, count: total, end }) => (
        <NavLink key={to} to={to} end={end}>
          {label}
          {total !== undefined && <span className="count">{count(total)}</span>}
        </NavLink>
      ))}
    </nav>
  );
}

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  options: readonly Option<T>[];
}

/** One of a few choices, all in view. Its options are radio buttons to assistive tools. */
export function Segmented<T extends string>({ label, value, onChange, options }: SegmentedProps<T>) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
    >
      {options.map(spelledOut).map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value} title={option.detail}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

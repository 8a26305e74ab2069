import clsx from "clsx";
import { Command } from "cmdk";
import { Check, ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";

import { type Option, spelledOut, useField } from "./Field";

const MOST_SHOWN = 100;

interface PickerProps {
  options: readonly Option[];
  placeholder?: string;
  /** Lets people enter what isn't listed, and words that choice. */
  create?: (text: string) => string;
  "aria-label"?: string;
  className?: string;
  disabled?: boolean;
}

/** A searchable choice of one, for lists too long for a `Select`. */
export function Picker(props: PickerProps & { value: string | null | undefined; onChange: (value: string) => void }) {
  const { value, onChange, ...rest } = props;
  const label = rest.options.map(spelledOut).find((option) => option.value === value)?.label ?? value;
  return (
    <Choices {...rest} chosen={value ? [value] : []} onPick={onChange}>
      {label && <span className="truncate">{label}</span>}
    </Choices>
  );
}

/** A searchable choice of several, kept in the order in which they were chosen. */
export function MultiPicker(props: PickerProps & { value: readonly string[]; onChange: (value: string[]) => void }) {
  const { value, onChange, ...rest } = props;
  const toggle = (item: string) => onChange(value.includes(item) ? value.filter((v) => v !== item) : [...value, item]);
  const unlisted = value.filter((item) => !rest.options.some((option) => spelledOut(option).value === item));
  return (
    <Choices {...rest} options={[...unlisted, ...rest.options]} chosen={value} onPick={toggle} staysOpen>
      {value.map((item) => (
        <span key={item} className="chip">
          {item}
        </span>
      ))}
    </Choices>
  );
}

interface ChoicesProps extends PickerProps {
  chosen: readonly string[];
  onPick: (value: string) => void;
  staysOpen?: boolean;
  children: ReactNode;
}

function Choices(props: ChoicesProps) {
  const { options, placeholder = "Choose…", create, chosen, onPick, staysOpen, children, className, ...rest } = props;
  const [open, setOpen] = useState(false);
  const [search, setSearch] = useState("");
  const text = search.trim();
  const matches = open ? matching(options, text) : [];
  if (create && text && !matches.some(({ value, label }) => value === text || label === text)) {
    matches.splice(MOST_SHOWN - 1, 0, { value: text, label: create(text) });
  }

  function pick(value: string) {
    onPick(value);
    setSearch("");
    if (!staysOpen) setOpen(false);
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen} modal>
      <Popover.Trigger role="combobox" className={clsx("control picker", className)} {...useField()} {...rest}>
        <span className="picker-value">{chosen.length ? children : <span className="muted">{placeholder}</span>}</span>
        <ChevronDown />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popover choices" align="start" sideOffset={4} aria-label="Choices">
          <Command shouldFilter={false} label="Search">
            <Command.Input
              value={search}
              onValueChange={setSearch}
              placeholder={create ? "Search or add…" : "Search…"}
            />
            <Command.List aria-multiselectable={staysOpen}>
              {matches.slice(0, MOST_SHOWN).map(({ value, label, detail }) => (
                <Command.Item key={value} value={value} onSelect={() => pick(value)}>
                  <Check style={{ visibility: chosen.includes(value) ? "visible" : "hidden" }} />
                  <span className="truncate grow">{label}</span>
                  {detail && <span className="hint">{detail}</span>}
                </Command.Item>
              ))}
            </Command.List>
            {matches.length === 0 && <p className="hint">{create ? "Type to add one." : "Nothing matches."}</p>}
            {matches.length > MOST_SHOWN && <p className="hint">Type to find the others.</p>}
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** The options that hold the text, with an exact match first. */
function matching(options: readonly Option[], text: string) {
  const wanted = text.toLowerCase();
  const isExact = ({ label }: { label: string }) => Number(label.toLowerCase() === wanted);
  return options
    .map(spelledOut)
    .filter(({ label }) => label.toLowerCase().includes(wanted))
    .sort((a, b) => isExact(b) - isExact(a));
}

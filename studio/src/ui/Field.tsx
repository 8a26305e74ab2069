import clsx from "clsx";
import { Search } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from "react";

interface Labelling {
  id?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
}

const FieldContext = createContext<Labelling>({});

/** The attributes that tie a control to the `Field` around it. */
export function useField(): Labelling {
  return useContext(FieldContext);
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string | false;
  optional?: boolean;
  className?: string;
  /** One control. */
  children: ReactNode;
}

export function Field({ label, hint, error, optional, className, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  return (
    <div className={clsx("field", className)}>
      <div className="field-label">
        <label htmlFor={id}>{label}</label>
        {optional && <span>optional</span>}
      </div>
      <FieldContext value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error }}>
        {children}
      </FieldContext>
      {note && (
        <p id={`${id}-note`} className={clsx("hint", { "text-bad": error })}>
          {note}
        </p>
      )}
    </div>
  );
}

type Controlled<Tag extends "input" | "textarea" | "select", Value, Changed = Value> = Omit<
  ComponentProps<Tag>,
  "value" | "onChange"
> & { value: Value | null | undefined; onChange: (value: Changed) => void };

export function Input({ value, onChange, className, ...rest }: Controlled<"input", string>) {
  return (
    <input
      className={clsx("control", className)}
      autoComplete="off"
      spellCheck={false}
      value={value ?? ""}
      onChange={(event) => onChange(event.target.value)}
      {...useField()}
      {...rest}
    />
  );
}

export function NumberInput({ value, onChange, ...rest }: Controlled<"input", number, number | undefined>) {
  return (
    <input
      type="number"
      step="any"
      value={value ?? ""}
      onChange={({ target }) => onChange(target.value === "" ? undefined : target.valueAsNumber)}
      {...useField()}
      {...rest}
      className={clsx("control", rest.className)}
    />
  );
}

export function Textarea({ value, onChange, className, ...rest }: Controlled<"textarea", string>) {
  return (
    <textarea
      className={clsx("control", className)}
      rows={3}
      value={value ?? ""}
      onChange={(event) => onChange(event.target.value)}
      {...useField()}
      {...rest}
    />
  );
}

export function SearchInput({ label, ...rest }: Controlled<"input", string> & { label: string }) {
  return (
    <div className="search">
      <Search />
      <Input type="search" aria-label={label} placeholder={label} {...rest} />
    </div>
  );
}

export type Option<T extends string = string> = T | { value: T; label: string; detail?: string };

export function spelledOut<T extends string>(option: Option<T>): { value: T; label: string; detail?: string } {
  return typeof option === "string" ? { value: option, label: option } : option;
}

/** Give it an option whose value is "" to offer no choice. */
export function Select<T extends string>(props: Controlled<"select", T> & { options: readonly Option<T>[] }) {
  const { value, onChange, options, className, ...rest } = props;
  return (
    <select
      className={clsx("control", className)}
      value={value ?? ""}
      onChange={(event) => onChange(event.target.value as T)}
      {...useField()}
      {...rest}
    >
      {options.map(spelledOut).map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

type CheckboxProps = Omit<ComponentProps<"input">, "onChange"> & {
  label?: ReactNode;
  hint?: ReactNode;
  onChange: (checked: boolean) => void;
};

export function Checkbox({ label, hint, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {label && (
        <span>
          {label}
          {hint && <span className="hint">{hint}</span>}
        </span>
      )}
    </label>
  );
}

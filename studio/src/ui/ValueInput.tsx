import { type ComponentProps, useState } from "react";

import { parseList, parseScalar, type Scalar, showList, showScalar } from "../lib/literal";
import { Input } from "./Field";

type Props<T> = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: unknown;
  onChange: (value: T | undefined) => void;
};

/** A number, text, date or boolean, as it is typed. With `isText`, digits and quotes are text too. */
export function ValueInput({ isText, ...props }: Props<Scalar> & { isText?: boolean }) {
  if (isText)
    return <ParsedInput {...props} parse={String} show={(it) => (typeof it === "string" ? it : showScalar(it))} />;
  return <ParsedInput {...props} parse={parseScalar} show={showScalar} />;
}

/** Values between commas. */
export function ListInput(props: Props<Scalar[]>) {
  return <ParsedInput placeholder="a, b, c" {...props} parse={parseList} show={showList} />;
}

type ParsedProps<T> = Props<T> & { parse: (text: string) => T; show: (value: unknown) => string };

/** Shows the text as typed while it has the focus, so that a half-written value isn't respelled. */
function ParsedInput<T>({ value, onChange, parse, show, ...rest }: ParsedProps<T>) {
  const [typed, setTyped] = useState<string>();
  return (
    <Input
      className="mono"
      {...rest}
      value={typed ?? show(value)}
      onBlur={() => setTyped(undefined)}
      onChange={(text) => {
        setTyped(text);
        onChange(text.trim() ? parse(text) : undefined);
      }}
    />
  );
}

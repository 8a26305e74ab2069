import type { Schemas } from "../../api/client";
import { ListInput } from "../../ui";

interface ParamInputProps {
  "aria-label": string;
  value: Schemas["Literal"];
  onChange: (value: Schemas["Literal"]) => void;
}

/** One value, or a list if there are several. */
export function ParamInput({ onChange, ...rest }: ParamInputProps) {
  return (
    <ListInput
      {...rest}
      value={rest.value ?? undefined}
      placeholder="its default"
      onChange={(values = []) => onChange(values.length > 1 ? values : (values[0] ?? null))}
    />
  );
}

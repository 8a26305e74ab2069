import { words } from "../lib/format";
import { showList } from "../lib/literal";

export type ArgumentKind =
  | "column"
  | "columns"
  | "table"
  | "reference-column"
  | "reference-columns"
  | "expected-columns"
  | "choice"
  | "boolean"
  | "number"
  | "text"
  | "value"
  | "values";

/** One thing that a check gives its rule. */
export interface Argument {
  name: string;
  kind: ArgumentKind;
  description?: string;
  required?: boolean;
  choices?: string[];
  /** What holds when it is left out, or an example. */
  placeholder?: string;
}

/** The parts of JSON Schema that a built-in's arguments use. */
interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  const?: string;
  enum?: string[];
  default?: unknown;
  examples?: string[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  $defs?: Record<string, Schema>;
}

/** A schema says "string" for all of these, but every built-in names them alike. */
const KINDS_BY_NAME = new Map<string, ArgumentKind>([
  ["column", "column"],
  ["other", "column"],
  ["columns", "columns"],
  ["key", "columns"],
  ["group_by", "columns"],
  ["order_by", "columns"],
  ["table", "table"],
  ["reference", "reference-column"],
  ["references", "reference-columns"],
]);

/** A built-in's arguments, from their JSON Schema. */
export function builtinArguments(argumentsSchema: unknown): Argument[] {
  const root = argumentsSchema as Schema;
  const definitions = { ...root.definitions, ...root.$defs };

  function alternatives(schema: Schema): Schema[] {
    const target = definitions[schema.$ref?.split("/").at(-1) ?? ""];
    const inner = target ? [target] : (schema.oneOf ?? schema.anyOf ?? schema.allOf);
    return inner ? inner.flatMap(alternatives) : [schema];
  }

  return Object.entries(root.properties ?? {}).map(([name, schema]) => {
    const forms = alternatives(schema);
    const choices = forms.flatMap((form) => form.enum ?? form.const ?? []);
    const holdsObjects = forms.some(({ items }) => items && alternatives(items).some(({ properties }) => properties));
    const isClosed = choices.length > 0 && forms.every((form) => form.enum ?? form.const);
    const types = forms.flatMap(({ type }) => type ?? []).filter((type) => type !== "null");
    const example = forms.flatMap(({ examples }) => examples ?? [])[0];
    return {
      name,
      kind: holdsObjects ? "expected-columns" : isClosed ? "choice" : (KINDS_BY_NAME.get(name) ?? kindOf(types)),
      description: schema.description,
      required: root.required?.includes(name),
      choices,
      placeholder: String(schema.default ?? example ?? ""),
    };
  });
}

function kindOf(types: string[]): ArgumentKind {
  if (types.length !== 1) return "value";
  const [type] = types;
  if (type === "array") return "values";
  if (type === "boolean") return "boolean";
  return type === "string" ? "text" : "number";
}

/** The arguments of a rule from the registry: its column slots, then its params. */
export function slotArguments(slots: readonly string[], params: Record<string, unknown> = {}): Argument[] {
  const columns = slots.filter((name) => !Object.hasOwn(params, name));
  return [
    ...columns.map((name): Argument => ({ name, kind: "column", required: true })),
    ...Object.entries(params).map(([name, value]): Argument => ({
      name,
      kind: Array.isArray(value) ? "values" : "value",
      placeholder: showList(value),
    })),
  ];
}

/** Words for the first argument that seems to be wanted and is empty. The engine's would speak of the file's keys. */
export function missingArgument(fields: readonly Argument[], given: Record<string, unknown> = {}): string | undefined {
  const isWanted = ({ required, kind }: Argument, place: number) =>
    required || (place === 0 && kind.startsWith("column"));
  const field = fields.find((it, place) => isWanted(it, place) && given[it.name] === undefined);
  return field && `Fill in “${words(field.name)}”.`;
}

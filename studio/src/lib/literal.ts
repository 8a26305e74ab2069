/** A number whose spelling a float wouldn't keep, such as `1.10`, travels as its digits. */
export type Scalar = string | number | boolean | null | { number: string };

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const WORDS = new Map<string, Scalar>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** What someone typed, as a value. Single quotes force text: `'42'`. */
export function parseScalar(typed: string): Scalar {
  const text = typed.trim();
  if (text.length >= 2 && text.startsWith("'") && text.endsWith("'")) return text.slice(1, -1).replaceAll("''", "'");
  if (NUMBER.test(text)) return String(Number(text)) === text ? Number(text) : { number: text };
  const word = WORDS.get(text.toLowerCase());
  return word === undefined ? text : word;
}

/** The text that `parseScalar` reads back as this value, also inside a list. */
export function showScalar(value: unknown): string {
  if (value === undefined) return "";
  if (value === null) return "NULL";
  if (typeof value === "object") return "number" in value ? String(value.number) : JSON.stringify(value);
  if (typeof value !== "string") return String(value);
  const isPlain = value !== "" && parseScalar(value) === value && !/^'|,/.test(value);
  return isPlain ? value : `'${value.replaceAll("'", "''")}'`;
}

/** Values between commas or line ends. A comma inside quotes is text. */
export function parseList(typed: string): Scalar[] {
  const items = typed.match(/\s*'(?:[^']|'')*'[ \t]*(?=[,\n]|$)|[^,\n]+/g) ?? [];
  return items.filter((item) => item.trim()).map(parseScalar);
}

export function showList(value: unknown): string {
  return (Array.isArray(value) ? value : value === undefined ? [] : [value]).map(showScalar).join(", ");
}

const NONE = "–";
const whole = new Intl.NumberFormat("en");
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const moment = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function count(value: number | null | undefined): string {
  return value == null ? NONE : whole.format(value);
}

export function plural(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/** A share from 0 to 1. Only a true 1 reads as 100%, and only a true 0 as 0%. */
export function percent(share: number | null | undefined, places = 1): string {
  if (share == null) return NONE;
  const step = 10 ** -places;
  const rounded = Number((share * 100).toFixed(places));
  if (rounded === 100 && share < 1) return `>${(100 - step).toFixed(places)}%`;
  if (rounded === 0 && share > 0) return `<${step.toFixed(places)}%`;
  return `${rounded}%`;
}

export function dateTime(time: string): string {
  return moment.format(new Date(time));
}

const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return seconds > 5 ? "in a moment" : "just now";
  return relative.format(Math.trunc(seconds / unit[1]), unit[0]);
}

/** `sent_back` as "Sent back". */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_-]/g, " ");
}

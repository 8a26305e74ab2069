import { Copy } from "lucide-react";
import { toast } from "sonner";

import { dateTime, fromNow } from "../lib/format";
import { IconButton } from "./Button";

export function Time({ time }: { time: string | null | undefined }) {
  if (!time) return <span className="muted">–</span>;
  return (
    <time dateTime={time} title={dateTime(time)}>
      {fromNow(time)}
    </time>
  );
}

/** A cell of someone's data, with NULL told apart from any text. */
export function Value({ value }: { value: unknown }) {
  if (value == null) return <span className="null">NULL</span>;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return (
    <span className="value" title={text.length > 40 ? text.slice(0, 1000) : undefined}>
      {text}
    </span>
  );
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      toast.success("Copied");
    } catch {
      toast.error("The browser doesn't allow copying here. Select the text and copy it.");
    }
  }
  return <IconButton small label={label} icon={Copy} onClick={() => void copy()} />;
}

/** A sentence from the engine, in which `backticks` mark code. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

import clsx from "clsx";
import { structuredPatch } from "diff";
import { stringify } from "yaml";

const KINDS: Partial<Record<string, string>> = { "+": "added", "-": "removed", "@": "gap" };

/** A unified diff, such as the server gives. */
export function UnifiedDiff({ text }: { text: string }) {
  const lines = text.trimEnd().split("\n");
  const start = lines.findIndex((line) => line.startsWith("@@"));
  if (start < 0) return <p className="muted diff-none">Nothing changed.</p>;
  return (
    <div className="diff" role="group" aria-label="Changes">
      {lines.slice(start + 1).map((line, index) => {
        const kind = KINDS[line.charAt(0)];
        if (line.startsWith("\\")) return null;
        return (
          <div key={index} className={clsx(kind)}>
            <span>{kind === "gap" ? "⋯" : line.charAt(0)}</span>
            {kind !== "gap" && <span>{line.slice(1)}</span>}
          </div>
        );
      })}
    </div>
  );
}

/** The changes between two texts, or between two definitions written as YAML. */
export function Diff({ before, after }: { before: unknown; after: unknown }) {
  const { hunks } = structuredPatch("", "", asText(before), asText(after));
  return <UnifiedDiff text={hunks.flatMap(({ lines }) => ["@@", ...lines]).join("\n")} />;
}

function asText(value: unknown): string {
  if (value == null) return "";
  return typeof value === "string" ? `${value.trimEnd()}\n` : stringify(value, { lineWidth: 0 });
}

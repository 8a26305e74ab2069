import { ErrorNotice, Notice, Prose } from "../../ui";
import type { Verdict } from "./draft";

/** The engine's own word on the draft. */
export function Problems({ verdict: { missing, analysis, isStale, error } }: { verdict: Verdict }) {
  if (error) return <ErrorNotice error={error} />;
  return (
    <div className="stack tight" role="status" aria-label="Diagnostics" aria-busy={isStale}>
      {missing && <Notice>{missing}</Notice>}
      {!missing &&
        analysis?.problems.map(({ level, message, help }, index) => (
          <Notice key={index} tone={level === "error" ? "bad" : "warn"}>
            <Prose text={message} />
            {help && (
              <span className="hint">
                <Prose text={help} />
              </span>
            )}
          </Notice>
        ))}
      {!missing && !analysis?.problems.length && (
        <Notice tone={isStale ? "neutral" : "good"}>{isStale ? "Checking…" : "The engine finds no mistakes."}</Notice>
      )}
    </div>
  );
}

import type { Schemas } from "../../api/client";
import { Notice, Prose } from "../../ui";

/** What is wrong with a table's definition. */
export function Diagnostics({ preview: { diagnostics, service_lacks } }: { preview: Schemas["TablePreview"] }) {
  return (
    <>
      {diagnostics.map(({ level, message, help, location }, index) => (
        <Notice key={index} tone={level === "error" ? "bad" : "warn"}>
          {location && `DQDL, line ${location.line}: `}
          <Prose text={message} />
          {help && (
            <span className="hint">
              <Prose text={help} />
            </span>
          )}
        </Notice>
      ))}
      {service_lacks.length > 0 && (
        <Notice tone="warn">
          This can't be submitted until an admin lets the service read {service_lacks.join(", ")}.
        </Notice>
      )}
    </>
  );
}

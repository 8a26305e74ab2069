import type { Schemas } from "../../api/client";
import { Badge } from "../../ui";

const LOOKS = {
  valid: { tone: "good", children: "Passes" },
  invalid: { tone: "bad", children: "Fails" },
  unknown: { tone: "warn", children: "Unknown" },
} as const;

export function VerdictBadge({ verdict }: { verdict: Schemas["Verdict"] }) {
  return <Badge {...LOOKS[verdict]} />;
}

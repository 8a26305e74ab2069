import { useOutletContext } from "react-router";

import type { Schemas } from "../../api/client";

export interface RunContext {
  run: Schemas["RunDetails"];
  /** The table of the run that is in view. */
  part: Schemas["RunTable"];
}

export function useRun(): RunContext {
  return useOutletContext<RunContext>();
}

export type RanCheck = Schemas["CheckReport"] & { record: Schemas["CheckRecord"] | undefined };

export function checksOf({ report, checks }: Schemas["RunTable"]): RanCheck[] {
  return report.checks.map((check, index) => ({ ...check, record: checks[index] }));
}

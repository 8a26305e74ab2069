import { api, type Schemas } from "../api/client";
import { count } from "../lib/format";
import { useMe } from "../shell/session";
import { Button } from "../ui";

export type Job = Schemas["Job"];

export function isActive({ state }: Job): boolean {
  return state === "queued" || state === "running";
}

/** Often while something is going on, and now and then for what a schedule starts. */
export function pollingOf(jobs: readonly Job[] | undefined): number {
  return jobs?.some(isActive) ? 500 : 15_000;
}

export function Progress({ job: { state, rows_done, rows_total, cancelled_by } }: { job: Job }) {
  if (cancelled_by) return "Stopping…";
  if (state === "queued") return "Waiting for its turn…";
  return (
    <span className="row">
      <progress aria-label="Rows judged" max={rows_total || undefined} value={rows_total ? rows_done : undefined} />
      {rows_total ? `${count(rows_done)} of ${count(rows_total)} rows judged` : "Reading the sources…"}
    </span>
  );
}

export function CancelButton({ job }: { job: Job }) {
  const cancel = api.useMutation("post", "/api/v1/jobs/{job}/cancel");
  if (!useMe().may("author") || !isActive(job) || job.cancelled_by) return null;
  return (
    <Button small busy={cancel.isPending} onClick={() => cancel.mutate({ params: { path: { job: job.id } } })}>
      Cancel the run
    </Button>
  );
}

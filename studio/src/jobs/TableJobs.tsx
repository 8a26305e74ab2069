import { Play, Upload, X } from "lucide-react";
import { useEffect, useState } from "react";

import { queryClient } from "../api/cache";
import { api, type Schemas } from "../api/client";
import { runView } from "../results/parts/addresses";
import { useMe } from "../shell/session";
import { Button, ConfirmButton, IconButton, LinkButton, Notice, Prose } from "../ui";
import { CancelButton, isActive, type Job, pollingOf, Progress } from "./parts";

export function RunButton({ details: { summary, connection } }: { details: Schemas["TableDetails"] }) {
  const me = useMe();
  const run = api.useMutation("post", "/api/v1/tables/{table}/runs");
  const request = (publish: boolean) => ({ params: { path: { table: summary.name } }, body: { publish } });
  const mayPublish =
    !!(connection.publish ?? connection.quarantine) && (me.may("approver") || summary.schedule?.publish);
  return (
    <>
      {mayPublish && (
        <ConfirmButton
          variant="ghost"
          icon={Upload}
          question={`Run and publish ${summary.name}?`}
          consequence="If the gate is open, its accepted rows are written to their destination. Rejected rows go to the quarantine."
          action="Run and publish"
          onConfirm={() => run.mutateAsync(request(true))}
        >
          Run and publish
        </ConfirmButton>
      )}
      <Button icon={Play} busy={run.isPending} onClick={() => run.mutate(request(false))}>
        Run now
      </Button>
    </>
  );
}

/** The table's jobs that are going on, and how the last one ended if that was while the page was open. */
export function ActiveJobs({ table }: { table: string }) {
  const init = { params: { query: { table, limit: 10 } } };
  const { data, isFetchedAfterMount } = api.useQuery("get", "/api/v1/jobs", init, {
    refetchInterval: ({ state }) => pollingOf(state.data?.items),
    staleTime: 0,
  });
  const jobs = data?.items ?? [];
  const ended = jobs.find((job) => !isActive(job));
  const [known, setKnown] = useState<number>();
  if (known === undefined && isFetchedAfterMount) setKnown(ended?.id ?? 0);
  const news = known !== undefined && ended?.id !== known ? ended : undefined;

  const newsId = news?.id;
  useEffect(() => {
    if (newsId !== undefined) void queryClient.invalidateQueries({ queryKey: ["get"] });
  }, [newsId]);

  const active = jobs.filter(isActive);
  if (active.length === 0 && !news) return null;
  return (
    <div className="stack tight" role="status" aria-label="Runs">
      {active.map((job) => (
        <Notice key={job.id} tone="accent" action={<CancelButton job={job} />}>
          <Progress job={job} />
        </Notice>
      ))}
      {active.length === 0 && news && <Ending job={news} onDismiss={() => setKnown(news.id)} />}
    </div>
  );
}

function Ending({ job: { table, state, gate, run_id, error }, onDismiss }: { job: Job; onDismiss: () => void }) {
  const actions = (
    <>
      {run_id && (
        <LinkButton small to={runView(run_id, table)}>
          See its results
        </LinkButton>
      )}
      <IconButton small label="Dismiss" icon={X} onClick={onDismiss} />
    </>
  );
  const text = { done: `The run finished, and its gate is ${gate}.`, cancelled: "The run was cancelled." }[
    state as string
  ];
  return (
    <Notice tone={state === "cancelled" || gate === "open" ? "neutral" : "bad"} action={actions}>
      <Prose text={text ?? `The run did not finish: ${error}`} />
    </Notice>
  );
}

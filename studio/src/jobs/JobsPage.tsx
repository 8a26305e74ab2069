import { keepPreviousData } from "@tanstack/react-query";
import { ListOrdered } from "lucide-react";

import { api } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { runView } from "../results/parts/addresses";
import { TableLink } from "../results/parts/Marks";
import { RunTabs } from "../results/RunsPage";
import { DataTable, Empty, LinkButton, Loaded, Page, Prose, StatusBadge, Time } from "../ui";
import { CancelButton, isActive, pollingOf, Progress } from "./parts";

export function JobsPage() {
  const paging = usePaging();
  const init = { params: { query: pageQuery(paging) } };
  const jobs = api.useQuery("get", "/api/v1/jobs", init, {
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => pollingOf(state.data?.items),
  });
  return (
    <Page title="Runs" tabs={<RunTabs />}>
      <Loaded query={jobs}>
        {({ items, total }) => (
          <DataTable
            label="Jobs"
            rows={items}
            rowKey={({ id }) => id}
            paging={paging}
            total={total}
            empty={
              <Empty icon={ListOrdered} title="Nothing has been queued">
                Runs that people and schedules ask for wait here for their turn.
              </Empty>
            }
            columns={[
              { header: "Table", cell: ({ table }) => <TableLink table={table} /> },
              { header: "State", cell: ({ state }) => <StatusBadge status={state} /> },
              {
                header: "Progress",
                cell: (job) =>
                  isActive(job) ? (
                    <Progress job={job} />
                  ) : job.gate ? (
                    `The gate is ${job.gate}`
                  ) : (
                    <Prose text={job.error ?? `By ${job.cancelled_by}`} />
                  ),
              },
              {
                header: "Asked by",
                cell: ({ requested_by, publish }) =>
                  `${requested_by ?? "Its schedule"}${publish ? ", to publish" : ""}`,
              },
              { header: "Queued", cell: ({ queued_at }) => <Time time={queued_at} /> },
              {
                header: "Actions",
                hideHeader: true,
                align: "right",
                cell: (job) =>
                  job.run_id ? (
                    <LinkButton small variant="ghost" to={runView(job.run_id, job.table)}>
                      Open the run
                    </LinkButton>
                  ) : (
                    <CancelButton job={job} />
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

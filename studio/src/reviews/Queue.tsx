import { BookCheck, CircleCheck, Table2 } from "lucide-react";
import { Link } from "react-router";

import { api } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { links } from "../lib/links";
import { useQueryChoice } from "../lib/lists";
import { DataTable, Empty, Loaded, Page, Segmented, Time } from "../ui";

const VIEWS = [
  { value: "submitted", label: "Waiting" },
  { value: "sent_back", label: "Sent back" },
  { value: "draft", label: "Drafts" },
  { value: "approved", label: "Approved" },
] as const;

export function Queue() {
  const paging = usePaging();
  const [status = "submitted", setStatus] = useQueryChoice(
    "status",
    VIEWS.map(({ value }) => value),
  );
  const reviews = api.useQuery("get", "/api/v1/reviews", { params: { query: { ...pageQuery(paging), status } } });
  const isDecided = status === "approved" || status === "sent_back";
  return (
    <Page title="Reviews" actions={<Segmented label="Status" value={status} onChange={setStatus} options={VIEWS} />}>
      <Loaded query={reviews}>
        {({ items, total }) => (
          <DataTable
            label="Reviews"
            rows={items}
            rowKey={({ kind, name, info }) => `${kind} ${name} ${info.version}`}
            paging={paging}
            total={total}
            empty={
              <Empty icon={CircleCheck} title={status === "submitted" ? "Nothing is waiting" : "There are none"}>
                A change to a rule, or to a table's checks, takes effect once it is approved here.
              </Empty>
            }
            columns={[
              {
                header: "Name",
                cell: ({ kind, name, info }) => <Link to={links.review(kind, name, info.version)}>{name}</Link>,
              },
              {
                header: "Kind",
                cell: ({ kind }) => (
                  <span className="row muted nowrap">
                    {kind === "rule" ? (
                      <>
                        <BookCheck /> Rule
                      </>
                    ) : (
                      <>
                        <Table2 /> Table's checks
                      </>
                    )}
                  </span>
                ),
              },
              { header: "Version", cell: ({ info }) => `v${info.version}` },
              { header: "Authors", cell: ({ info }) => info.authors.join(", ") },
              isDecided && { header: "Reviewer", cell: ({ info }) => info.reviewed_by },
              isDecided && { header: "Comment", cell: ({ info }) => <span className="clamp">{info.comment}</span> },
              { header: "Updated", align: "right", cell: ({ info }) => <Time time={info.updated_at} /> },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

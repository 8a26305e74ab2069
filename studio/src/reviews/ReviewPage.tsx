import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { usePaging, usePathPart } from "../lib/address";
import { plural, words } from "../lib/format";
import { links } from "../lib/links";
import { pageOf } from "../lib/lists";
import { NotFound } from "../shell/Fallbacks";
import { useMe } from "../shell/session";
import { Badge, Card, DataTable, Facts, LinkButton, Loaded, Page, StatusBadge, Time } from "../ui";
import { UnifiedDiff } from "../ui/Diff";
import { Decision } from "./Decision";
import { Impact } from "./Impact";

const TONES = { added: "good", changed: "accent", removed: "bad" } as const;

export function ReviewPage() {
  const [kind, name, version] = [usePathPart("kind"), usePathPart("name"), Number(usePathPart("version"))];
  if ((kind !== "rule" && kind !== "table") || !Number.isInteger(version)) return <NotFound />;
  return <Review key={`${kind} ${name} ${version}`} path={{ kind, name, version }} />;
}

export interface ReviewPath {
  kind: Schemas["SubjectKind"];
  name: string;
  version: number;
}

function Review({ path }: { path: ReviewPath }) {
  const me = useMe();
  const { kind, name, version } = path;
  // The diff must not change under the eyes of someone who is about to approve it.
  const query = api.useQuery(
    "get",
    "/api/v1/reviews/{kind}/{name}/{version}",
    { params: { path } },
    { refetchOnWindowFocus: false, gcTime: 0 },
  );
  const subject = kind === "rule" ? links.ruleVersion(name, version) : `${links.table(name)}/checks`;
  return (
    <Page
      title={name}
      trail={[{ to: "/reviews", label: "Reviews" }]}
      badges={query.data && <StatusBadge status={query.data.info.status} version={version} />}
      actions={<LinkButton to={subject}>Open the {kind}</LinkButton>}
    >
      <Loaded query={query}>
        {(review) => {
          const { info } = review;
          const isOpen = info.status !== "approved" && info.status !== "retired";
          return (
            <div className="with-aside">
              <div className="stack">
                <Card flush title="Changes">
                  <UnifiedDiff text={review.diff.patch} />
                </Card>
                {isOpen && <Changes review={review} />}
                {isOpen && me.may("author") && <Impact path={path} revision={info.revision} />}
              </div>
              <div className="stack sticky-aside">
                {info.status === "submitted" && <Decision path={path} review={review} />}
                <Card title={`Version ${version}`}>
                  <Facts
                    facts={{
                      Authors: info.authors.join(", "),
                      Submitted: info.submitted_at && <Time time={info.submitted_at} />,
                      Reviewer: info.reviewed_by,
                      Reviewed: info.reviewed_at && <Time time={info.reviewed_at} />,
                      Comment: info.comment,
                    }}
                  />
                </Card>
              </div>
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Changes({ review: { changes, more_changes, pinned_checks } }: { review: Schemas["Review"] }) {
  const paging = usePaging(10);
  const notes = [
    more_changes > 0 && `${plural(more_changes, "more check changes", "more checks change")}.`,
    pinned_checks > 0 && `${plural(pinned_checks, "pinned check stays", "pinned checks stay")} on another version.`,
  ];
  return (
    <Card flush title="Checks that approval would change" description={notes.filter(Boolean).join(" ")}>
      <DataTable
        label="Changed checks"
        {...pageOf(changes, paging)}
        rowKey={({ table, check }) => `${table} ${check}`}
        empty={<p className="muted diff-none">None{more_changes > 0 ? " on the tables that you may read" : ""}.</p>}
        columns={[
          { header: "Table", cell: ({ table }) => <Link to={links.table(table)}>{table}</Link> },
          { header: "Check", cell: ({ check }) => check },
          { header: "Change", cell: ({ change }) => <Badge tone={TONES[change]}>{words(change)}</Badge> },
        ]}
      />
    </Card>
  );
}

import { useParams } from "react-router";

import { api } from "../api/client";
import { usePathPart } from "../lib/address";
import { links } from "../lib/links";
import { NotFound } from "../shell/Fallbacks";
import { Loaded, Page, StatusBadge, Tabs } from "../ui";
import { Definition } from "./Definition";
import { DraftNotice, RuleActions } from "./RuleActions";
import { Uses } from "./Uses";
import { Versions } from "./Versions";

export function RulePage() {
  const name = usePathPart("rule");
  const { tab } = useParams();
  const details = api.useQuery("get", "/api/v1/rules/{rule}", { params: { path: { rule: name } } });
  const rule = details.data;
  const address = links.rule(name);
  if (tab && tab !== "versions" && tab !== "uses") return <NotFound />;
  return (
    <Page
      title={name}
      trail={[{ to: "/rules", label: "Rules" }]}
      description={rule?.summary.description}
      badges={
        rule && (
          <>
            {rule.approved && rule.draft && <StatusBadge status="approved" version={rule.approved.info.version} />}
            <StatusBadge status={rule.summary.status} version={rule.summary.version} />
          </>
        )
      }
      actions={rule && <RuleActions rule={rule} />}
      tabs={
        <Tabs
          label="Rule"
          tabs={[
            { to: address, label: "Definition", end: true },
            { to: `${address}/versions`, label: "Versions", count: rule?.versions.length },
            { to: `${address}/uses`, label: "Uses", count: rule?.summary.checks },
          ]}
        />
      }
    >
      <Loaded query={details}>
        {(rule) => (
          <>
            <DraftNotice rule={rule} />
            {!tab && <Definition rule={rule} />}
            {tab === "versions" && <Versions rule={rule} />}
            {tab === "uses" && <Uses rule={rule.summary} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

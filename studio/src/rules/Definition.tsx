import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { useQueryState } from "../lib/address";
import { plural, words } from "../lib/format";
import { links } from "../lib/links";
import { showList } from "../lib/literal";
import { Card, Facts, Loaded, Select, SeverityBadge, Time } from "../ui";
import { RuleBody } from "./RuleBody";
import { SavedTests } from "./testing/SavedTests";

/** One version: by default, the one in force. */
export function Definition({ rule: { summary, versions } }: { rule: Schemas["RuleDetails"] }) {
  const [version, setVersion] = useQueryState("version", String(summary.approved_version ?? summary.version));
  const path = { rule: summary.name, version: Number(version) };
  const shown = api.useQuery("get", "/api/v1/rules/{rule}/versions/{version}", { params: { path } });
  const choice = versions.length > 1 && (
    <Select
      aria-label="Version"
      value={version}
      onChange={setVersion}
      options={versions.map((it) => ({ value: String(it.version), label: `v${it.version} · ${words(it.status)}` }))}
    />
  );
  return (
    <Loaded query={shown}>
      {({ definition, sql, info, column_slots, reads }) => (
        <div className="with-aside">
          <div className="stack">
            <Card title="Implementation" actions={choice}>
              <RuleBody definition={definition} sql={sql} />
            </Card>
            <SavedTests tests={definition.tests ?? []} />
          </div>
          <div className="stack">
            <Card title="About">
              <RuleFacts definition={definition} slots={column_slots} reads={reads} />
            </Card>
            <Card title={`Version ${info.version}`}>
              <Facts
                facts={{
                  Status: words(info.status),
                  [info.authors.length > 1 ? plural(info.authors.length, "author") : "Author"]: info.authors.join(", "),
                  Updated: <Time time={info.updated_at} />,
                  Reviewer: info.reviewed_by,
                  Comment: info.comment,
                }}
              />
            </Card>
          </div>
        </div>
      )}
    </Loaded>
  );
}

interface RuleFactsProps {
  definition: Schemas["RuleDefinition"];
  slots: readonly string[];
  reads: readonly string[];
}

export function RuleFacts({ definition, slots, reads }: RuleFactsProps) {
  const { owner, severity, threshold, gate, params = {}, tags = {} } = definition;
  const usual = <span className="muted">Default</span>;
  const lines = (texts: string[]) => texts.length > 0 && <pre>{texts.join("\n")}</pre>;
  return (
    <Facts
      facts={{
        Owner: owner,
        Severity: severity ? <SeverityBadge severity={severity} /> : usual,
        Threshold: threshold == null ? usual : `${threshold}%`,
        Gate: gate ? words(gate) : usual,
        Slots: lines([...slots]),
        Params: lines(Object.entries(params).map(([name, value]) => `${name} = ${showList(value)}`)),
        "Applied by": lines(Object.entries(tags).map(([slot, tag]) => `${tag} → ${slot}`)),
        Reads:
          reads.length > 0 &&
          reads.map((table) => (
            <div key={table}>
              <Link to={links.table(table)}>{table}</Link>
            </div>
          )),
      }}
    />
  );
}

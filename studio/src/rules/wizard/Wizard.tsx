import { ArrowLeft, ArrowRight } from "lucide-react";
import { useState } from "react";
import { useLocation } from "react-router";

import { api, type Schemas } from "../../api/client";
import { usePathPart, useQueryState } from "../../lib/address";
import { words } from "../../lib/format";
import { links } from "../../lib/links";
import { useMe } from "../../shell/session";
import { Button, LeaveGuard, Loaded, Loading, Page } from "../../ui";
import { About } from "./About";
import { type Draft, EMPTY_BODIES, type StepProps, useVerdict } from "./draft";
import { Implementation } from "./Implementation";
import { Save } from "./Save";
import { TestStep } from "./TestStep";

const STEPS = ["about", "implementation", "test", "save"] as const;

export function NewRule() {
  const me = useMe();
  const [table] = useQueryState("table");
  return <Wizard start={{ name: "", definition: { owner: me.name, ...EMPTY_BODIES.builder }, table, mapping: {} }} />;
}

export function EditRule() {
  const name = usePathPart("rule");
  const params = { path: { rule: name } };
  const details = api.useQuery("get", "/api/v1/rules/{rule}", { params }, { staleTime: 0 });
  // The edit quotes this revision, so it must be of the same moment as the definition.
  if (!details.isFetchedAfterMount) return <Loading />;
  return <Loaded query={details}>{(rule) => <EditNewest key={name} rule={rule} />}</Loaded>;
}

/** The newest version is the draft if there is one, and may be a retired one. */
function EditNewest({ rule }: { rule: Schemas["RuleDetails"] }) {
  const [{ summary, draft_revision: revision }] = useState(rule);
  const path = { rule: summary.name, version: summary.version };
  const newest = api.useQuery(
    "get",
    "/api/v1/rules/{rule}/versions/{version}",
    { params: { path } },
    { gcTime: 0, staleTime: 0 },
  );
  const uses = api.useQuery("get", "/api/v1/rules/{rule}/uses", {
    params: { path: { rule: summary.name }, query: { limit: 1 } },
  });
  if (uses.isPending || !newest.isFetchedAfterMount) return <Loading />;
  const table = uses.data?.items[0]?.table ?? "";
  return (
    <Loaded query={newest}>
      {({ definition }) => (
        <Wizard start={{ name: summary.name, definition, table, mapping: {} }} revision={revision} />
      )}
    </Loaded>
  );
}

/** `revision` is that of the rule being edited. A new rule has none. */
function Wizard({ start, revision }: { start: Draft; revision?: number }) {
  const isNew = revision === undefined;
  const { pathname } = useLocation();
  const [first] = useState(start);
  const [draft, setDraft] = useState(start);
  const [stepName, setStep] = useQueryState("step", "about");
  const step = STEPS.find((it) => it === stepName) ?? "about";
  const place = STEPS.indexOf(step);
  const [previous, next] = [STEPS[place - 1], STEPS[place + 1]];
  const props: StepProps = {
    draft,
    change: (part) => setDraft((now) => ({ ...now, ...part })),
    define: (part) => setDraft((now) => ({ ...now, definition: { ...now.definition, ...part } })),
    verdict: useVerdict(draft),
  };

  const steps = (
    <ol className="steps" aria-label="Steps">
      {STEPS.map((name, index) => (
        <li key={name}>
          <Button variant="ghost" aria-current={name === step ? "step" : undefined} onClick={() => setStep(name)}>
            <span className="count" aria-hidden>
              {index + 1}
            </span>
            {words(name)}
          </Button>
        </li>
      ))}
    </ol>
  );
  const moves = (
    <>
      {previous && (
        <Button icon={ArrowLeft} onClick={() => setStep(previous)}>
          Back
        </Button>
      )}
      {next && (
        <Button variant="primary" onClick={() => setStep(next)}>
          Next
          <ArrowRight />
        </Button>
      )}
    </>
  );
  const trail = [
    { to: "/rules", label: "Rules" },
    ...(isNew ? [] : [{ to: links.rule(draft.name), label: draft.name }]),
  ];
  return (
    <Page title={isNew ? "New rule" : "Edit"} trail={trail} tabs={steps} actions={moves}>
      {(draft.definition !== first.definition || draft.name !== first.name) && <LeaveGuard home={pathname} />}
      {step === "about" && <About {...props} isNew={isNew} />}
      {step === "implementation" && <Implementation {...props} />}
      {step === "test" && <TestStep {...props} />}
      {step === "save" && <Save {...props} revision={revision} />}
    </Page>
  );
}

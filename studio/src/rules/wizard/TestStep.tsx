import { FlaskConical, Plus } from "lucide-react";

import { removed, replaced } from "../../lib/collections";
import { Button, Card, Empty, ErrorNotice, Toolbar } from "../../ui";
import { SampleTrial } from "../testing/SampleTrial";
import { TestEditor } from "../testing/TestEditor";
import { type RuleTest, useTestResults } from "../testing/tests";
import type { StepProps } from "./draft";
import { Problems } from "./Problems";
import { SampleTable } from "./Slots";

export function TestStep(props: StepProps) {
  const { draft, define, verdict } = props;
  const { tests = [] } = draft.definition;
  const analysis = verdict.analysis?.valid ? verdict.analysis : undefined;
  const { results, error } = useTestResults(draft.definition, !!analysis);
  const add = (test: RuleTest) => define({ tests: [...tests, test] });
  const blank = { valid: [{}], tables: Object.fromEntries((analysis?.reads ?? []).map((table) => [table, [{}]])) };
  return (
    <div className="with-aside">
      <div className="stack">
        {!analysis ? (
          <Problems verdict={verdict} />
        ) : (
          <>
            {draft.table ? (
              <SampleTrial draft={draft} analysis={analysis} onKeep={add} />
            ) : (
              <Card>
                <Empty icon={FlaskConical} title="Choose a sample table">
                  The rule is then tried on its rows. Or type some rows below.
                </Empty>
              </Card>
            )}
            <Toolbar hint="Tests are saved with the rule, which can't be approved unless they all pass.">
              <Button icon={Plus} onClick={() => add(blank)}>
                Type rows
              </Button>
            </Toolbar>
            <ErrorNotice error={error} />
            {tests.map((test, index) => (
              <TestEditor
                key={index}
                number={index + 1}
                test={test}
                result={results?.[index]}
                analysis={analysis}
                definition={draft.definition}
                onChange={(next) => define({ tests: replaced(tests, index, next) })}
                onRemove={() => define({ tests: removed(tests, index) })}
              />
            ))}
          </>
        )}
      </div>
      <SampleTable {...props} />
    </div>
  );
}

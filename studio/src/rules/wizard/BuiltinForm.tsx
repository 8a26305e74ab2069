import { useBuiltins } from "../../api/catalog";
import { ArgumentsForm, builtinArguments } from "../../arguments";
import { RuleChoices } from "../../arguments/RuleChoices";
import type { KnownColumn } from "../../editor";
import { Button, Loaded, Prose } from "../../ui";
import type { Definition, StepProps } from "./draft";

interface BuiltinFormProps extends Pick<StepProps, "define"> {
  definition: Definition;
  columns: readonly KnownColumn[];
}

export function BuiltinForm({ definition, define, columns }: BuiltinFormProps) {
  return (
    <Loaded query={useBuiltins()}>
      {(builtins) => {
        const chosen = builtins.find(({ doc }) => doc.name === definition.builtin);
        if (!chosen) {
          const choices = builtins.map(({ doc }) => doc);
          return (
            <RuleChoices groups={{ "Built-in checks": choices }} onPick={(builtin) => define({ builtin, with: {} })} />
          );
        }
        return (
          <>
            <div className="row">
              <div className="grow">
                <h3 className="mono">{chosen.doc.name}</h3>
                <p className="muted">
                  <Prose text={chosen.doc.summary} />
                </p>
              </div>
              <Button small onClick={() => define({ builtin: "", with: {} })}>
                Choose another
              </Button>
            </div>
            <ArgumentsForm
              slots
              fields={builtinArguments(chosen.schema)}
              value={definition.with ?? {}}
              onChange={(given) => define({ with: given })}
              columns={columns}
            />
          </>
        );
      }}
    </Loaded>
  );
}

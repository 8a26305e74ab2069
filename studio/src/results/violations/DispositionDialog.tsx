import { useState } from "react";
import { toast } from "sonner";

import { api, type Schemas } from "../../api/client";
import { plural } from "../../lib/format";
import { Dialog, Field, Select, Textarea } from "../../ui";

const CHOICES: { value: Schemas["Disposition"]; label: string }[] = [
  { value: "accepted", label: "Accepted: the value is right as it is" },
  { value: "fixed", label: "Fixed: the row was corrected" },
  { value: "discarded", label: "Discarded: the row is not wanted" },
  { value: "open", label: "Open: it still needs a decision" },
];

interface DispositionProps {
  run: string;
  filter: Schemas["ViolationFilter"];
  chosen: number;
  onDone: () => void;
  onClose: () => void;
}

export function DispositionDialog({ run, filter, chosen, onDone, onClose }: DispositionProps) {
  const [disposition, setDisposition] = useState<Schemas["Disposition"]>("accepted");
  const [reason, setReason] = useState("");
  const decide = api.useMutation("post", "/api/v1/runs/{run}/dispositions", { meta: { inlineError: true } });
  function onSubmit() {
    decide.mutate(
      { params: { path: { run } }, body: { filter, disposition, reason } },
      {
        onSuccess({ violations }) {
          toast.success(`Marked ${plural(violations, "violation")} as ${disposition}`);
          onDone();
          onClose();
        },
      },
    );
  }
  return (
    <Dialog
      title="Set disposition"
      description="This records a decision on this run's violations. It moves no row."
      onClose={onClose}
      error={decide.error}
      submit={{ label: `Mark ${plural(chosen, "violation")}`, onSubmit, busy: decide.isPending }}
    >
      <Field label="Disposition">
        <Select value={disposition} onChange={setDisposition} options={CHOICES} />
      </Field>
      <Field label="Reason">
        <Textarea value={reason} onChange={setReason} required maxLength={2000} />
      </Field>
    </Dialog>
  );
}

import { RotateCcw } from "lucide-react";
import { useState } from "react";

import { api, type Schemas } from "../../api/client";
import { count, plural } from "../../lib/format";
import { Button, DataTable, Dialog, Facts, Field, Notice, useField } from "../../ui";
import { firstFew, pageOf } from "../../lib/lists";

export function ReplayButton({ table }: { table: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={RotateCcw} onClick={() => setOpen(true)}>
        Replay
      </Button>
      {open && <ReplayDialog table={table} onClose={() => setOpen(false)} />}
    </>
  );
}

function ReplayDialog({ table, onClose }: { table: string; onClose: () => void }) {
  const [corrections, setCorrections] = useState<string>();
  const [unreadable, setUnreadable] = useState(false);
  const replay = api.useMutation("post", "/api/v1/tables/{table}/replay", { meta: { inlineError: true } });

  async function choose(file: File | undefined) {
    try {
      // A lenient decoder would publish replacement characters in place of the data.
      setCorrections(file && new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
      setUnreadable(false);
    } catch {
      setUnreadable(true);
    }
  }

  if (replay.data) {
    return (
      <Dialog key="done" title={`Replayed ${table}`} onClose={onClose} footer={<Button onClick={onClose}>Done</Button>}>
        <Replayed result={replay.data} />
      </Dialog>
    );
  }
  return (
    <Dialog
      title={`Replay ${table}`}
      description="Checks quarantined rows again. Those that now pass are published, and their violations marked as fixed."
      onClose={onClose}
      error={replay.error}
      submit={{
        label: corrections === undefined ? "Replay the quarantine" : "Replay the corrections",
        busy: replay.isPending,
        disabled: unreadable,
        onSubmit: () => replay.mutate({ params: { path: { table } }, body: { corrections } }),
      }}
    >
      <Field
        label="Corrected rows"
        optional
        error={unreadable && "This file can't be read as UTF-8 text. Save it as CSV UTF-8."}
        hint="A CSV copy of the quarantine that keeps _assay_load and _assay_row. You need none if it was a reference table that was wrong."
      >
        <FileInput onChange={(file) => void choose(file)} />
      </Field>
    </Dialog>
  );
}

function FileInput({ onChange }: { onChange: (file: File | undefined) => void }) {
  return (
    <input
      className="control"
      type="file"
      accept=".csv"
      onChange={({ target }) => onChange(target.files?.[0])}
      {...useField()}
    />
  );
}

function Replayed({ result }: { result: Schemas["ReplayResult"] }) {
  const [offset, setOffset] = useState(0);
  const some = (rows: number) => rows > 0 && count(rows);
  return (
    <>
      <Notice tone={result.rejected > 0 ? "warn" : "good"}>
        Published {count(result.published)} of {plural(result.rows, "row")}.
      </Notice>
      <Facts
        facts={{
          "Still failing": count(result.rejected),
          "Already published": some(result.already_published),
          Repeated: some(result.repeated),
          Filtered: some(result.filtered),
          "Violations fixed": count(result.closed_violations),
          "Not checked again": firstFew(result.skipped_checks, 5),
        }}
      />
      {result.still_failing.length > 0 && (
        <DataTable
          label="Rows that still fail"
          {...pageOf(result.still_failing, { limit: 6, offset, setOffset })}
          rowKey={({ load, row }) => `${load} ${row}`}
          columns={[
            { header: "Row", align: "right", width: 70, cell: ({ row }) => count(row) },
            { header: "Still fails", cell: ({ checks }) => <span className="name">{firstFew(checks)}</span> },
          ]}
        />
      )}
    </>
  );
}

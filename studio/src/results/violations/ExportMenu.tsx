import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";

import { bodyOf, http, type Schemas } from "../../api/client";
import { Button, Menu } from "../../ui";
import type { Filter } from "./ViolationList";

const FORMATS = [
  ["csv", "CSV"],
  ["jsonl", "JSON Lines"],
  ["parquet", "Parquet"],
] as const;

/** Saves all that the filter matches. A plain link would show no progress, and would save a refusal as the file. */
export function ExportMenu({ run, filter }: { run: string; filter: Filter }) {
  const save = useMutation({
    meta: { readOnly: true },
    async mutationFn(format: Schemas["ExportFormat"]) {
      const params = { path: { run }, query: { ...filter, format } };
      const file = await bodyOf(http.GET("/api/v1/runs/{run}/export", { params, parseAs: "blob" }));
      const link = document.createElement("a");
      link.href = URL.createObjectURL(file);
      link.download = `${filter.table}-violations.${format}`;
      link.click();
      URL.revokeObjectURL(link.href);
    },
  });
  return (
    <Menu items={FORMATS.map(([format, label]) => ({ label, onSelect: () => save.mutate(format) }))}>
      <Button icon={Download} busy={save.isPending}>
        Export
      </Button>
    </Menu>
  );
}

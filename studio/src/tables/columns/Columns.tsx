import { useMutation } from "@tanstack/react-query";
import { KeyRound, RefreshCw, SearchX } from "lucide-react";

import { refreshColumns, useColumnsQuery, useTagNames } from "../../api/catalog";
import { api, type Schemas } from "../../api/client";
import { usePaging } from "../../lib/address";
import { unique } from "../../lib/collections";
import { plural } from "../../lib/format";
import { mentions, pageOf } from "../../lib/lists";
import { useSearch } from "../../lib/useSearch";
import {
  Badge,
  Button,
  Checkbox,
  DataTable,
  Empty,
  Input,
  Loaded,
  MultiPicker,
  Picker,
  SearchInput,
  Value,
} from "../../ui";
import { columnKey, useWorkspace, withColumn } from "../workspace";

const TYPES = ["integer", "float", "decimal(18,2)", "boolean", "date", "timestamp", "string"];
const INFERRED = "inferred";

type Column = Schemas["TableColumn"];

export function Columns() {
  const { table, definition, define } = useWorkspace();
  const query = useColumnsQuery(table);
  const tags = useTagNames();
  const search = useSearch("search");
  const paging = usePaging();
  const sample = api.useQuery(
    "get",
    "/api/v1/tables/{table}/sample",
    { params: { path: { table }, query: { rows: 3 } } },
    { staleTime: 60_000 },
  ).data;
  const refresh = useMutation({ mutationFn: () => refreshColumns(table) });

  const settingsOf = ({ name }: Column) => definition.columns?.[columnKey(definition, name)] ?? {};
  const set = ({ name }: Column, part: Schemas["ColumnSettings"]) =>
    define?.({ columns: withColumn(definition, name, part).columns });

  function type(column: Column) {
    const { type: declared, format } = settingsOf(column);
    if (!define) return <code>{column.type}</code>;
    return (
      <div className="row">
        <Picker
          className="mono quiet"
          aria-label={`Type of ${column.name}`}
          options={[
            { value: INFERRED, label: declared ? "Infer it" : `${column.type} (inferred)` },
            ...unique([...TYPES, declared ?? "string"]),
          ]}
          create={(text) => `Use “${text}”`}
          value={declared ?? INFERRED}
          onChange={(next) => set(column, { type: next === INFERRED ? undefined : next, format: undefined })}
        />
        {(declared === "date" || declared === "timestamp") && (
          <Input
            className="mono quiet"
            size={12}
            aria-label={`Format of ${column.name}`}
            placeholder="%Y-%m-%d"
            value={format}
            onChange={(next) => set(column, { format: next || undefined })}
          />
        )}
      </div>
    );
  }

  function firstValues({ name }: Column) {
    const place = sample?.columns.findIndex((it) => it.name === name) ?? -1;
    return (
      <div className="row first-values">
        {place >= 0 && sample?.rows.map((cells, index) => <Value key={index} value={cells[place]} />)}
      </div>
    );
  }

  return (
    <>
      <div className="row">
        <SearchInput label="Search columns" {...search.input} />
        <span className="muted grow">{query.data && plural(query.data.length, "column")}</span>
        <Button icon={RefreshCw} busy={refresh.isPending} onClick={() => refresh.mutate()}>
          Read the source again
        </Button>
      </div>
      <Loaded query={query}>
        {(columns) => (
          <DataTable
            label="Columns"
            {...pageOf(
              columns.filter((it) => mentions(search.query ?? "", it.name, ...(settingsOf(it).tags ?? []))),
              paging,
            )}
            rowKey={({ name }) => name}
            rowClass={() => "grouped"}
            empty={<Empty icon={SearchX} title="No column matches" />}
            columns={[
              {
                header: "Column",
                cell: ({ name }) => (
                  <div className="row">
                    <strong className="name">{name}</strong>
                    {definition.key?.includes(name) && <Badge icon={KeyRound}>Key</Badge>}
                  </div>
                ),
              },
              { header: "Type", cell: type },
              {
                header: "Tags",
                cell: (column) => {
                  const own = settingsOf(column).tags ?? [];
                  if (!define) return own.join(", ");
                  if (tags.length + own.length === 0)
                    return (
                      <span className="muted" title="An admin defines the tags">
                        –
                      </span>
                    );
                  return (
                    <MultiPicker
                      className="quiet"
                      aria-label={`Tags of ${column.name}`}
                      placeholder="None"
                      options={tags}
                      value={own}
                      onChange={(next) => set(column, { tags: next })}
                    />
                  );
                },
              },
              {
                header: "Sensitive",
                cell: (column) => {
                  const isMarked = !!settingsOf(column).sensitive;
                  return (
                    <div className="row">
                      <Checkbox
                        aria-label={`${column.name} is sensitive`}
                        disabled={!define}
                        checked={isMarked}
                        onChange={(on) => set(column, { sensitive: on || undefined })}
                      />
                      {column.sensitive && <span className="hint">masked</span>}
                    </div>
                  );
                },
              },
              { header: "First values", cell: firstValues },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

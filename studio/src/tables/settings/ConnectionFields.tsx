import type { Schemas } from "../../api/client";
import { withEntry } from "../../lib/collections";
import { Disclosure, Field, Input, ListInput, NumberInput, Select, Textarea } from "../../ui";

type Connection = Schemas["Connection"];

interface Props {
  value: Connection;
  onChange: (part: Partial<Connection>) => void;
}

const FORMATS = ["csv", "tsv", "parquet", "jsonl", "xlsx"] as const satisfies Schemas["FileFormat"][];
const MODES = [
  { value: "replace", label: "Replace" },
  { value: "append", label: "Append" },
];

const textOf = (value: unknown) => (typeof value === "string" ? value : "");

/** Keys that it has no field for are kept as they are. */
export function ConnectionFields({ value, onChange }: Props) {
  const source = (typeof value.source === "string" ? { url: value.source } : value.source) as Record<string, unknown>;
  const sourceKey = (key: string) => ({
    value: textOf(source[key]),
    onChange(text: string) {
      const next = withEntry<unknown>(source, key, text || undefined);
      onChange({ source: Object.keys(next).some((it) => it !== "url") ? next : textOf(next.url) });
    },
  });
  const destination = (name: "publish" | "quarantine") => ({
    value: textOf(value[name]?.to),
    onChange: (to: string) => onChange({ [name]: to ? { ...value[name], to } : undefined }),
  });
  return (
    <>
      <Field
        label="Source"
        hint="A file, folder or glob on the server, or a URL. ${NAME} reads the server's environment: use it for secrets."
      >
        <Input required className="mono" placeholder="data/orders.csv" {...sourceKey("url")} />
      </Field>
      <Disclosure title="In a database" hint="One of its tables, or a query" open={!!(source.table ?? source.query)}>
        <Field label="Database table">
          <Input className="mono" placeholder="public.orders" {...sourceKey("table")} />
        </Field>
        <Field label="Or a query">
          <Textarea className="mono" {...sourceKey("query")} />
        </Field>
      </Disclosure>
      <Disclosure
        title="Reading files"
        hint="Format, delimiter and encoding"
        open={Object.keys(value.read ?? {}).length > 0}
      >
        <ReadFields value={value} onChange={onChange} />
      </Disclosure>
      <Disclosure
        title="Publishing"
        hint="Where accepted and rejected rows go"
        open={!!(value.publish ?? value.quarantine)}
      >
        <div className="columns">
          <Field label="Accepted rows" optional>
            <Input className="mono" placeholder="clean/orders.parquet" {...destination("publish")} />
          </Field>
          {value.publish && (
            <Field label="Mode">
              <Select
                options={MODES}
                value={textOf(value.publish.mode) || "replace"}
                onChange={(mode) => onChange({ publish: { ...value.publish, mode } })}
              />
            </Field>
          )}
          <Field label="Rejected rows" optional>
            <Input className="mono" placeholder="rejected/orders.csv" {...destination("quarantine")} />
          </Field>
        </div>
      </Disclosure>
    </>
  );
}

function ReadFields({ value: { read = {} }, onChange }: Props) {
  const change = (part: Schemas["ReadSettings"]) => onChange({ read: { ...read, ...part } });
  const text = (key: "delimiter" | "decimal" | "encoding" | "sheet") => ({
    value: read[key],
    onChange: (value: string) => change({ [key]: value || undefined }),
  });
  return (
    <div className="columns">
      <Field label="Format">
        <Select
          options={[{ value: "", label: "By the file's name" }, ...FORMATS]}
          value={read.format}
          onChange={(format) => change({ format: format || undefined })}
        />
      </Field>
      <Field label="Delimiter">
        <Input className="mono" placeholder="," {...text("delimiter")} />
      </Field>
      <Field label="Decimal mark">
        <Input className="mono" placeholder="." {...text("decimal")} />
      </Field>
      <Field label="Encoding">
        <Input className="mono" placeholder="utf-8" {...text("encoding")} />
      </Field>
      <Field label="Texts that mean NULL">
        <ListInput
          placeholder="NA, n/a"
          value={read.nulls ?? undefined}
          onChange={(nulls) =>
            change({
              nulls: nulls?.map((it) => (it === null ? "NULL" : typeof it === "object" ? it.number : String(it))),
            })
          }
        />
      </Field>
      <Field label="Lines above the header">
        <NumberInput min={0} step={1} placeholder="0" value={read.skip} onChange={(skip) => change({ skip })} />
      </Field>
      <Field label="Sheet">
        <Input placeholder="The first" {...text("sheet")} />
      </Field>
    </div>
  );
}

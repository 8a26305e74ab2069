import { ChevronRight } from "lucide-react";
import { useState } from "react";

import { useTableNames } from "../../api/catalog";
import { unique } from "../../lib/collections";
import { Field, Picker, Select } from "../../ui";

function partsOf(name: string) {
  const [table = "", schema = "", catalog = ""] = name.split(".").reverse();
  return { name, catalog, schema, table };
}

function options(parts: string[]) {
  return unique(parts).map((value) => ({ value, label: value || "(none)" }));
}

/** Chooses one of the tables that the person may read, by catalog, then schema, then name. */
export function TablePath({ value, onChange }: { value: string; onChange: (table: string) => void }) {
  const tables = useTableNames().map(partsOf);
  const [browsed, setBrowsed] = useState<{ catalog: string; schema: string }>();
  const { catalog, schema } = value ? partsOf(value) : (browsed ?? tables[0] ?? partsOf(""));
  const inCatalog = tables.filter((it) => it.catalog === catalog);
  const inSchema = inCatalog.filter((it) => it.schema === schema);

  function browse(catalog: string, schema = tables.find((it) => it.catalog === catalog)?.schema ?? "") {
    setBrowsed({ catalog, schema });
    onChange("");
  }

  return (
    <div className="table-path">
      <Field label="Catalog">
        <Select options={options(tables.map((it) => it.catalog))} value={catalog} onChange={(it) => browse(it)} />
      </Field>
      <ChevronRight />
      <Field label="Schema">
        <Select
          options={options(inCatalog.map((it) => it.schema))}
          value={schema}
          onChange={(it) => browse(catalog, it)}
        />
      </Field>
      <ChevronRight />
      <Field label="Table">
        <Picker
          options={inSchema.map(({ name, table }) => ({ value: name, label: table }))}
          value={value}
          onChange={onChange}
        />
      </Field>
    </div>
  );
}

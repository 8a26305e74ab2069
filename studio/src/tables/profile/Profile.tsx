import "./profile.css";

import { ChartColumn, RefreshCw, SearchX } from "lucide-react";

import { api, type Schemas } from "../../api/client";
import { usePaging, useQueryState } from "../../lib/address";
import { count, fromNow, percent, plural } from "../../lib/format";
import { mentions, pageOf } from "../../lib/lists";
import { useSearch } from "../../lib/useSearch";
import { Button, DataTable, Dialog, Empty, Facts, Loaded, Notice, Prose, SearchInput, Value } from "../../ui";
import { useWorkspace } from "../workspace";

type Column = Schemas["ColumnProfile"];

export function Profile() {
  const { table, define } = useWorkspace();
  const params = { path: { table } };
  const profiles = api.useQuery("get", "/api/v1/tables/{table}/profile", { params });
  const take = api.useMutation("post", "/api/v1/tables/{table}/profile");
  const search = useSearch("search");
  const paging = usePaging();
  const [opened, setOpened] = useQueryState("column");
  const button = define && (
    <Button icon={RefreshCw} busy={take.isPending} onClick={() => take.mutate({ params })}>
      Profile now
    </Button>
  );
  return (
    <Loaded query={profiles}>
      {({ items: [profile] }) => {
        if (!profile) {
          return (
            <Empty icon={ChartColumn} title="No profile yet" action={button}>
              A profile reads every row, and shows each column's gaps, range and commonest values.
            </Empty>
          );
        }
        const shown = profile.columns.find(({ name }) => name === opened);
        return (
          <>
            <div className="row">
              <SearchInput label="Search columns" {...search.input} />
              <span className="muted grow">
                {plural(profile.rows, "row")}, read {fromNow(profile.taken_at)}
              </span>
              {button}
            </div>
            {profile.hints.slice(0, 5).map((hint) => (
              <Notice key={hint}>
                <Prose text={hint} />
              </Notice>
            ))}
            <DataTable
              label="Profile"
              {...pageOf(
                profile.columns.filter(({ name }) => mentions(search.query ?? "", name)),
                paging,
              )}
              rowKey={({ name }) => name}
              empty={<Empty icon={SearchX} title="No column matches" />}
              columns={[
                {
                  header: "Column",
                  cell: ({ name, type }) => (
                    <button type="button" className="text-button" onClick={() => setOpened(name, { keepPage: true })}>
                      <strong className="name">{name}</strong>
                      <span className="hint">{type}</span>
                    </button>
                  ),
                },
                {
                  header: "Filled",
                  align: "right",
                  cell: ({ completeness, invalid }) => (
                    <>
                      {percent(completeness)}
                      {invalid > 0 && <span className="hint">{count(invalid)} invalid</span>}
                    </>
                  ),
                },
                { header: "Distinct", align: "right", cell: distinct },
                { header: "Range", cell: range },
                { header: "Distribution", cell: (column) => <Distribution column={column} /> },
              ]}
            />
            {shown && <Details column={shown} onClose={() => setOpened("", { keepPage: true })} />}
          </>
        );
      }}
    </Loaded>
  );
}

function distinct({ distinct, estimated }: Column) {
  return `${estimated ? "≈ " : ""}${count(distinct)}`;
}

function range({ min, max, min_length, max_length, sensitive }: Column) {
  if (sensitive) return <span className="muted">Masked</span>;
  if (min != null)
    return (
      <code>
        {min} to {max}
      </code>
    );
  if (min_length == null) return <span className="muted">–</span>;
  return (
    <span className="muted">
      {min_length === max_length ? min_length : `${min_length} to ${max_length}`} characters
    </span>
  );
}

function Distribution({ column: { histogram, commonest } }: { column: Column }) {
  if (histogram.length < 2)
    return (
      <div className="row first-values">
        {commonest.slice(0, 3).map(({ value }, index) => (
          <Value key={index} value={value} />
        ))}
      </div>
    );
  const most = Math.max(...histogram.map(({ rows }) => rows));
  return (
    <div
      className="histogram"
      role="img"
      aria-label={`Histogram: ${histogram.map(({ rows }) => rows).join(", ")} rows`}
    >
      {histogram.map(({ from, rows }, index) => (
        <span
          key={index}
          title={`From ${from}: ${plural(rows, "row")}`}
          style={{ height: rows ? `max(2px, ${(100 * rows) / most}%)` : 0 }}
        />
      ))}
    </div>
  );
}

function Details({ column, onClose }: { column: Column; onClose: () => void }) {
  const counts = (header: string, rows: Schemas["ValueCount"][]) =>
    rows.length > 0 && (
      <DataTable
        label={header}
        rows={rows}
        rowKey={(_, index) => index}
        columns={[
          { header, cell: ({ value }) => <Value value={value} /> },
          { header: "Rows", align: "right", cell: ({ rows }) => count(rows) },
        ]}
      />
    );
  return (
    <Dialog
      wide
      title={column.name}
      description={column.estimated && "Distinct values, quantiles and counts of values are estimates."}
      onClose={onClose}
    >
      <div className="columns">
        <Facts
          facts={{
            Type: column.type,
            Missing: count(column.missing),
            Invalid: count(column.invalid),
            Distinct: distinct(column),
            Range: range(column),
            ...Object.fromEntries(
              column.quantiles.map(({ share, value }) => [
                `${percent(share)} are at most`,
                <code key={share}>{value}</code>,
              ]),
            ),
          }}
        />
        {counts("Commonest values", column.commonest)}
        {counts("Patterns", column.patterns)}
      </div>
    </Dialog>
  );
}

import { addRule, addTable, call, monitor, run, type Schemas } from "./support/api";
import { expect, inspect, link, rowsOf, settled, test } from "./support/browser";

const PAGES = {
  overview: "/",
  tables: "/tables",
  "table-results": "/tables/orders",
  "table-checks": "/tables/orders/checks",
  "table-checks-by-rule": "/tables/lines/checks?by=rule",
  "table-columns": "/tables/orders/columns",
  "table-versions": "/tables/orders/versions",
  "table-settings": "/tables/orders/settings",
  rules: "/rules",
  rule: "/rules/catalogue_price",
  "rule-versions": "/rules/catalogue_price/versions",
  "rule-uses": "/rules/catalogue_price/uses",
  "wizard-about": "/rules/catalogue_price/edit",
  runs: "/runs",
  run: "/runs/RUN",
  "run-violations": "/runs/RUN/violations",
  "run-sources": "/runs/RUN/sources",
  reviews: "/reviews?status=approved",
  upkeep: "/upkeep",
  account: "/account",
  ...Object.fromEntries(
    ["people", "grants", "tags", "defaults", "retention", "ai", "audit"].map((it) => [`admin-${it}`, `/admin/${it}`]),
  ),
  missing: "/no/such/page",
};

for (const [name, address] of Object.entries(PAGES)) {
  test(`${address} opens from its link, and axe finds no serious fault`, async ({ open }) => {
    const { items } = await call<Schemas["RunEntryPage"]>("admin", "GET", "/runs?table=orders&limit=1");
    const page = await open("admin", address.replace("RUN", items[0]?.run_id ?? ""));
    await inspect(page, name);
    await expect(page.getByText(/couldn't be loaded|You don't have access/)).toHaveCount(0);
    await expect(page.getByRole("main").getByText("Not found")).toHaveCount(name === "missing" ? 1 : 0);
  });
}

test("the keyboard reaches any table", async ({ open }) => {
  const page = await open("viewer", "/");
  await settled(page);
  await page.keyboard.press("Tab");
  await expect(link(page, "Skip to the content")).toBeFocused();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("customers");
  await expect(page.getByRole("option", { selected: true })).toHaveText("customers");
  await inspect(page, "finder");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/tables\/customers$/);
});

test("markup in a name or a cell stays text", async ({ open }) => {
  const markup = (word: string) => `<img src=x id=planted alt=${word}>`;
  const [table, column, cell, check] = ["shop.sales.notes", markup("column"), markup("cell"), markup("check")];
  await addTable(table, `id,${column}\n1,${cell}\n2,${cell}\n`);
  await addRule("plain_words", {
    description: markup("description"),
    owner: markup("owner"),
    sql: `{{text}} = '${markup("sql")}'`,
  });
  await monitor(table, {
    description: markup("table"),
    checks: [{ rule: "plain_words", name: check, with: { text: column } }],
  });
  const id = await run(table);

  const page = await open("author", `/runs/${id}/violations`);
  await expect(rowsOf(page, "Failing rows").first().locator("mark")).toHaveText(cell);
  const places: [string, string][] = [
    [`/runs/${id}/violations`, column],
    [`/runs/${id}?check=${encodeURIComponent(check)}`, cell],
    [`/tables/${table}`, check],
    [`/tables/${table}/checks`, column],
    [`/tables/${table}/columns`, cell],
    ["/tables", markup("table")],
    ["/rules", markup("owner")],
    ["/rules/plain_words", markup("sql")],
    ["/reviews/rule/plain_words/1", markup("description")],
  ];
  for (const [address, text] of places) {
    await page.goto(address);
    await expect(page.locator("body"), address).toContainText(text);
    await expect(page.locator("#planted")).toHaveCount(0);
  }
});

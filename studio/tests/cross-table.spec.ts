import type { Page } from "@playwright/test";

import { type Account, addTable } from "./support/api";
import { button, expect, field, inspect, link, pick, rowsOf, test } from "./support/browser";
import {
  approveReview,
  beginRule,
  chooseRule,
  openReview,
  runToFailingRows,
  SOUND,
  submit,
  tab,
} from "./support/steps";

/** Sale 2 is below the list price, sale 3 is not paid in full, and sale 4 is of no known product. */
const SALES = "sale_id,item,price\n1,TEA-01,6.50\n2,CUP-01,5.90\n3,TEA-02,5.90\n4,POT-09,20.00\n";

interface Way {
  open: (account: Account, address: string) => Promise<Page>;
  /** The author's, at the wizard's last step. */
  page: Page;
  rule: string;
  table: string;
  slots: Record<string, string>;
  /** The key of the one row that fails, and a cell that is marked. */
  failing: { key: string; cell: string };
}

/** Submit the rule, approve it, apply it, approve that, run, and find the failing row. */
async function walkToTheFailingRow({ open, page, rule, table, slots, failing }: Way) {
  await submit(page);
  const reviewer = await open("approver", "/reviews");
  await openReview(reviewer, rule);
  await expect(reviewer.getByRole("group", { name: "Changes" })).toContainText("shop.");
  await approveReview(reviewer);

  await page.goto(`/tables/${table}/checks`);
  const dialog = await chooseRule(page, rule);
  await expect(field(dialog, "Version").locator("option:checked")).toHaveText("Latest (v1)");
  for (const [slot, column] of Object.entries(slots)) await pick(field(dialog, slot), column);
  await button(dialog, "Apply").click();
  await tab(page, "Settings").click();
  await pick(field(page, "Key"), "sale_id");
  await submit(page);

  await reviewer.goto("/reviews");
  await openReview(reviewer, table);
  await expect(rowsOf(reviewer, `Impact on ${table}`)).toContainText("1 of 4 fail");
  await approveReview(reviewer);

  await page.reload();
  await runToFailingRows(page);
  const rows = rowsOf(page, "Failing rows");
  await expect(rows).toHaveCount(1);
  await expect(rows.getByRole("cell").nth(2)).toHaveText(failing.key);
  await expect(rows).toContainText(rule);
  await expect(rows.locator("mark").getByText(failing.cell, { exact: true })).toBeVisible();
}

test("a foreign key, from the picker of built-in checks to a failing row", async ({ open }) => {
  const [rule, table] = ["known_product", "shop.sales.by_key"];
  await addTable(table, SALES);
  const page = await open("partner", "/rules");
  await link(page, "New rule").click();
  await beginRule(page, rule, "Built-in check", table);
  await inspect(page, "wizard-builtins");
  await page.getByRole("option", { name: /^foreign_key/ }).click();
  await pick(field(page, "Columns"), "{{column}}");
  await pick(field(page, "Table"), "shop.master.products");
  await pick(field(page, "References"), "sku");
  await pick(field(page, "{{column}}"), "item");
  await expect(page.getByText(SOUND)).toBeVisible();
  await inspect(page, "wizard-foreign-key");

  await button(page, "Next").click();
  await expect(rowsOf(page, "Sampled rows").first()).toContainText(/Fails.*POT-09/);
  await button(page, "Next").click();
  await walkToTheFailingRow({
    open,
    page,
    rule,
    table,
    slots: { Column: "item" },
    failing: { key: "4", cell: "POT-09" },
  });
});

test("a join, from the visual builder to a failing row", async ({ open }) => {
  const [rule, table] = ["sold_at_list_price", "shop.sales.by_join"];
  await addTable(table, SALES);
  const page = await open("partner", "/new-rule");
  await beginRule(page, rule, "Visual builder", table);
  await page.getByText("Advanced").click();
  await button(page, "Add a join").click();
  const join = page.getByRole("group", { name: "Join 1" });
  // This author has no grant on the catalog `hr`, or on the demo's tables.
  await expect(field(join, "Catalog").locator("option")).toHaveText(["shop"]);
  await field(join, "Schema").selectOption("master");
  await pick(field(join, "Table"), "products");
  await pick(field(join, "Our column"), "{{item}}");
  await pick(field(join, "Their column"), "p.sku");

  const condition = page.getByRole("group", { name: "Condition 1" });
  await pick(field(condition, "Column"), "{{price}}");
  await field(condition, "Comparison").selectOption("is less than");
  await field(condition, "Compare with").selectOption("column");
  await pick(field(condition, "Other column"), "p.list_price");
  await button(condition, "NOT").click();
  await expect(field(page, "The builder's SQL")).toContainText(
    /NOT.*\{\{price\}\} < .*list_price.*JOIN .*shop\.master\.products/s,
  );
  await inspect(page, "wizard-builder");
  await button(page, "Continue in SQL").click();
  await expect(field(page, "SQL")).toContainText("list_price");
  await expect(page.getByText(SOUND)).toBeVisible();
  await page.getByRole("radio", { name: "Visual builder" }).click();

  await button(page, "Next").click();
  await expect(rowsOf(page, "Sampled rows")).toHaveText([/Fails.*CUP-01/, /Unknown.*POT-09/, /Passes/, /Passes/]);
  for (const row of [1, 2, 4]) await field(page, `Keep row ${row}`).check();
  await button(page, "Save as a test").click();
  await expect(page.getByRole("heading", { name: "Test 1 Pass" })).toBeVisible();
  await inspect(page, "wizard-test");
  await button(page, "Next").click();
  await expect(page.getByText("1 test passes")).toBeVisible();
  await inspect(page, "wizard-save");
  await walkToTheFailingRow({ open, page, rule, table, slots: {}, failing: { key: "2", cell: "5.90" } });
});

test("a full query, from the SQL editor to a failing row", async ({ open }) => {
  const [rule, table] = ["paid_in_full", "shop.sales.by_query"];
  await addTable(table, SALES);
  const page = await open("partner", "/new-rule");
  await beginRule(page, rule, "SQL", table);
  await field(page, "SQL").fill("{{price}} > 0");
  await expect(page.getByText(SOUND)).toBeVisible();
  await expect(page.getByText("TRUE means the row is valid.")).toBeVisible();
  await expect(field(page, "Applies to")).toBeHidden();

  await field(page, "SQL").fill(`SELECT s.{{sale_id}}, sum(p.amount) < s.{{price}} AS condition
FROM {{input_view}} s JOIN shop.sales.payments p ON p.sale_id = s.{{sale_id}}
GROUP BY s.{{sale_id}}, s.{{price}}`);
  await expect(field(page, "Applies to")).toHaveValue("row");
  await expect(page.getByText("TRUE means the row failed.")).toBeVisible();
  await pick(field(page, "Merge results back on"), "sale_id");
  await expect(page.getByText(SOUND)).toBeVisible();
  await inspect(page, "wizard-sql");

  await button(page, "Next").click();
  await expect(page.getByText("1 of 4 rows fails")).toBeVisible();
  await button(page, "Next").click();
  await walkToTheFailingRow({ open, page, rule, table, slots: {}, failing: { key: "3", cell: "5.90" } });
});

import { addRule, addTable, call, monitor, type Schemas } from "./support/api";
import { button, expect, field, inspect, link, pick, rowsOf, test } from "./support/browser";
import { approveReview, beginRule, openReview, SOUND, step, submit, tab } from "./support/steps";

test("the SQL editor completes slots, tables and columns, and marks the engine's mistakes", async ({ open }) => {
  const page = await open("author", "/new-rule");
  await beginRule(page, "completed", "SQL", "lines");
  const editor = field(page, "SQL");
  await expect(page.getByText("Write the rule's SQL.")).toBeVisible();
  async function complete(typed: string, option: string) {
    await editor.pressSequentially(typed);
    await page.getByRole("listbox", { name: "Completions" }).getByText(option, { exact: true }).click();
  }
  await complete("{{pri", "price");
  await editor.pressSequentially(" = p.list_prize ");
  await complete("JOIN shop.mas", "shop.master.products");
  await complete(" p ON p.sk", "sku");
  await complete(" = {{sk", "sku");
  await expect(editor).toHaveText("{{price}} = p.list_prize JOIN shop.master.products p ON p.sku = {{sku}}");
  await expect(page.getByRole("status", { name: "Diagnostics" })).toContainText("list_price");
  await expect(editor.locator(".cm-lintRange-error").last()).toContainText("list_prize");

  await step(page, "Save").click();
  await expect(button(page, "Save as a draft")).toBeDisabled();
  await link(page.getByRole("navigation", { name: "Main" }), "Tables").click();
  await button(page.getByRole("dialog", { name: "Leave without saving?" }), "Cancel").click();
  await expect(page).toHaveURL(/new-rule/);
});

test("a dataset-level query asks for no merge columns, and fails the whole sample", async ({ open }) => {
  const page = await open("author", "/new-rule");
  await beginRule(page, "enough_payments", "SQL", "shop.sales.payments");
  await field(page, "SQL").fill("SELECT count(*) < 10 AS condition FROM {{input_view}}");
  await field(page, "Applies to").selectOption("dataset");
  await expect(page.getByText("TRUE means the table failed.")).toBeVisible();
  await expect(field(page, "Merge results back on")).toBeHidden();
  await expect(page.getByText(SOUND)).toBeVisible();
  await step(page, "Test").click();
  await expect(page.getByText("4 of 4 rows fail")).toBeVisible();
});

test("the builder nests groups, filters and groups rows, and typed rows get verdicts", async ({ open }) => {
  const page = await open("author", "/new-rule");
  await beginRule(page, "modest_payments", "Visual builder", "shop.sales.payments");
  await page.getByText("Advanced").click();
  await pick(field(page, "Group by"), "{{sale_id}}");
  const first = page.getByRole("group", { name: "Condition 1" }).first();
  await field(first, "Figure of the column").selectOption("sum of");
  await pick(field(first, "Column"), "{{amount}}");
  await field(first, "Comparison").selectOption("is at most");
  await field(first, "Value").fill("5.50");
  await page.getByRole("radio", { name: "OR", exact: true }).click();
  await button(page, "Add a group").click();
  const nested = page.getByRole("group", { name: "Group 2" });
  await field(nested, "Figure of the column").selectOption("count of");
  await field(nested, "Value").fill("1");
  await button(page, "Add a filter").click();
  const filter = page.getByRole("group", { name: "Filter" });
  await pick(field(filter, "Column"), "{{amount}}");
  await field(filter, "Comparison").selectOption("is not NULL");
  await expect(field(page, "The builder's SQL")).toContainText(/5\.50 OR .*count\(\*\) = 1.*GROUP BY/is);
  await inspect(page, "wizard-builder-nested");

  await step(page, "Test").click();
  await expect(page.getByText("2 of 4 rows fail")).toBeVisible();
  await button(page, "Type rows").click();
  await button(page, "Add a row").click();
  for (const row of [1, 2]) {
    await field(page, `sale_id of row ${row}`).fill("7");
    await field(page, `amount of row ${row}`).fill("3");
  }
  await expect(rowsOf(page, "Rows of test 1")).toHaveText([/Failsnot as expected/, /Failsnot as expected/]);
  await field(page, "amount of row 2").fill("2.50");
  await expect(page.getByRole("heading", { name: "Test 1 Pass" })).toBeVisible();

  await step(page, "Save").click();
  await button(page, "Save as a draft").click();
  await expect(page.getByText("Version 1 is a draft.")).toBeVisible();
  await expect(rowsOf(page, "Test 1")).toHaveText([/Should pass.*3/, /Should pass.*2\.50/]);
});

test("a new version is sent back, then approved, and a pinned check stays behind", async ({ open }) => {
  await addTable("shop.sales.tips", "tip,fee\n1,1\n5,5\n");
  await addRule("small_amount", { sql: "{{amount}} < 10" });
  await monitor("shop.sales.tips", {
    checks: ["tip", "fee"].map((name) => ({ name, rule: "small_amount", with: { amount: name } })),
  });

  const page = await open("author", "/tables/shop.sales.tips/checks");
  await field(page, "Version of fee").selectOption("Pinned to v1");
  await submit(page);
  const reviewer = await open("approver", "/reviews");
  await openReview(reviewer, "shop.sales.tips");
  await approveReview(reviewer);

  await page.goto("/rules/small_amount");
  await link(page, "Edit").click();
  await step(page, "Implementation").click();
  await field(page, "SQL").fill("{{amount}} < 3");
  await step(page, "Save").click();
  await submit(page);

  await reviewer.goto("/reviews");
  await openReview(reviewer, "small_amount");
  await expect(reviewer.locator(".diff .added")).toContainText("< 3");
  await expect(reviewer.getByText("1 pinned check stays")).toBeVisible();
  await expect(rowsOf(reviewer, "Impact on shop.sales.tips")).toHaveText(/tip.*0 of 2 fail.*1 of 2 fail/);
  await inspect(reviewer, "review");
  await field(reviewer, "Comment").fill("Ask finance first.");
  await button(reviewer, "Send back").click();
  await expect(reviewer.getByText("Sent back v2")).toBeVisible();

  await page.reload();
  await expect(page.getByText("Ask finance first.")).toBeVisible();
  await submit(page);
  await reviewer.reload();
  await approveReview(reviewer);
  await page.reload();
  await tab(page, "Uses").click();
  await expect(page.getByRole("row", { name: /tips tip/ })).toContainText("Latest (v2)");
  await expect(page.getByRole("row", { name: /tips fee/ })).toContainText("Pinned to v1");
});

test("nobody approves their own rule, and an edit doesn't overwrite another's", async ({ open }) => {
  await call("approver", "POST", "/rules", { name: "own_work", definition: { sql: "{{a}} > 0" }, submit: true });
  const page = await open("approver", "/reviews/rule/own_work/1");
  await expect(button(page, "Approve")).toBeDisabled();

  await page.goto("/rules/own_work/edit");
  await field(page, "Description").fill("Mine");
  const { draft_revision: revision } = await call<Schemas["RuleDetails"]>("author", "GET", "/rules/own_work");
  await call("author", "PUT", "/rules/own_work/draft", { revision, definition: { sql: "{{a}} > 1" } });
  await step(page, "Save").click();
  await button(page, "Save as a draft").click();
  await expect(page.getByRole("alert")).toContainText(/changed/);
  const { draft } = await call<Schemas["RuleDetails"]>("author", "GET", "/rules/own_work");
  expect(draft?.definition).toEqual({ sql: "{{a}} > 1" });
});

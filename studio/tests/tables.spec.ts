import { readFile } from "node:fs/promises";
import { join } from "node:path";

import { addRule, addTable, call, monitor, run, serverFolder, writeData } from "./support/api";
import { button, expect, field, inspect, link, pick, rowsOf, test } from "./support/browser";
import { chooseRule, submit, tab } from "./support/steps";

test("a table is registered, tagged, given checks and scheduled", async ({ open }) => {
  await call("admin", "PUT", "/tags/money", { description: "An amount in euros" });
  await addRule("not_negative", { sql: "{{amount}} >= 0", tags: { amount: "money" } });
  const page = await open("admin", "/tables");
  await button(page, "Register a table").click();
  await field(page, "Name").fill("shop.sales.refunds");
  await field(page, "Source").fill(await writeData("refunds", "id,amount,reason\n1,5.00,late\n2,-1.00,\n"));
  await inspect(page, "register");
  await button(page, "Register").click();
  await expect(rowsOf(page, "Columns")).toHaveText([/id.*integer/, /amount.*-1\.00/, /reason.*late/]);
  await pick(field(page, "Tags of amount"), "money");

  await tab(page, "Checks").click();
  await expect(page.getByRole("row", { name: /^amount/ })).toContainText("By tag: money");
  const dialog = await chooseRule(page, "not_null");
  await button(dialog, "Apply").click();
  await expect(dialog.getByRole("alert")).toHaveText("Fill in “Column”.");
  await dialog.getByLabel("One check for each").check();
  await pick(field(dialog, "Each of these columns"), "id", "reason");
  await field(dialog, "Threshold").fill("99.5");
  await inspect(page, "check-dialog");
  await button(dialog, "Apply").click();
  await page.getByRole("radio", { name: "By rule" }).click();
  await button(page, "Remove not_null(reason)").click();
  await expect(rowsOf(page, "Checks")).toHaveCount(2);
  await field(page, "Severity of not_null(id)").selectOption("critical");
  await expect(page.getByRole("row", { name: /not_null\(id\)/ })).toContainText("≥ 99.5%");
  await inspect(page, "checks-unsaved");
  await button(page, "Save as a draft").click();
  await expect(page.getByText("Version 1 is a draft.")).toBeVisible();
  await page.reload();
  await expect(field(page, "Severity of not_null(id)")).toHaveValue("critical");

  await tab(page, "Settings").click();
  const schedule = page.getByRole("form", { name: "Schedule" });
  await field(schedule, "Cron expression").fill("30 6 29 2 *");
  await pick(field(schedule, "Time zone"), "Europe/Berlin");
  await button(schedule, "Save").click();
  await expect(button(schedule, "Save")).toBeDisabled();
  await page.goto("/tables?search=refunds");
  await expect(rowsOf(page, "Tables")).toContainText(/At 06:30.*February \(Europe\/Berlin\)/);
});

test("a DQDL ruleset reads a reference by its alias", async ({ open }) => {
  await addTable("shop.sales.returns", "sku\nTEA-01\nPOT-09\n");
  const page = await open("author", "/tables/shop.sales.returns/dqdl");
  await field(page, "DQDL").fill('Rules = [ IsCompleet "sku" ]');
  await expect(page.locator(".cm-lintRange-error")).toHaveText("IsCompleet");
  await field(page, "DQDL").fill('Rules = [ ReferentialIntegrity "sku" "catalogue.sku" = 1.0 ]');
  await button(page, "Add alias").click();
  await field(page, "Name of alias 1").fill("catalogue");
  await pick(field(page, "Value of alias 1"), "shop.master.products");
  await button(page, "Try on a sample").click();
  await expect(rowsOf(page, "Results on a sample")).toContainText(/Fail1 of 2/);
  await inspect(page, "dqdl-tried");
  await submit(page);
});

test("failing rows are decided in bulk, exported and replayed", async ({ open }) => {
  const table = "shop.sales.vouchers";
  await addTable("shop.master.campaigns", "code\nSPRING\n");
  const source = await writeData("vouchers", "id,code\n1,SPRING\n2,SUMMER\n3,SUMMER\n4,BOGUS\n");
  const connection = { source, publish: { to: "out/vouchers.csv" }, quarantine: { to: "out/rejected-vouchers.csv" } };
  await call("admin", "POST", "/tables", { name: table, connection, grant_service: true });
  await monitor(table, {
    key: ["id"],
    checks: [{ rule: "foreign_key", gate: "reject", with: { columns: ["code"], table: "shop.master.campaigns" } }],
  });

  const page = await open("approver", `/runs/${await run(table, true)}`);
  await button(page, "foreign_key(code)").click();
  await expect(
    page
      .getByRole("dialog")
      .getByRole("row", { name: /SUMMER/ })
      .first(),
  ).toContainText("2");
  await inspect(page, "run-check");
  await page.keyboard.press("Escape");

  await tab(page, "Failing rows").click();
  await button(page, "Select all 3").click();
  await button(page, "Set disposition").click();
  await field(page, "Reason").fill("The campaign is late");
  await button(page, "Mark 3 violations").click();
  await expect(rowsOf(page, "Failing rows")).toHaveText([/Accepted/, /Accepted/, /Accepted/]);

  await button(page, "Export").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "CSV" }).click();
  expect((await readFile(await (await download).path(), "utf8")).match(/SUMMER|BOGUS/g)).toEqual(
    expect.arrayContaining(["SUMMER", "BOGUS"]),
  );

  await writeData("shop.master.campaigns", "code\nSPRING\nSUMMER\n");
  await button(page, "Replay").click();
  await button(page, "Replay the quarantine").click();
  await expect(page.getByText("Published 2 of 3 rows.")).toBeVisible();
  expect(await readFile(join(serverFolder(), "out/vouchers.csv"), "utf8")).toContain("3,SUMMER");
});

test("a run shows its progress, and can be cancelled", async ({ open }) => {
  const table = "shop.sales.slow";
  await addTable(table, `n\n${Array.from({ length: 100_000 }, (_, n) => n).join("\n")}\n`);
  // Ten thousand million pairs: it does not end by itself while the test lasts.
  await addRule("endless", {
    level: "dataset",
    sql: "SELECT sum((a.n + b.n) % 7) < 0 AS condition FROM {{input_view}} a CROSS JOIN {{input_view}} b",
  });
  await monitor(table, { checks: [{ rule: "endless" }] });
  const page = await open("author", `/tables/${table}`);
  await button(page, "Run now").click();
  await expect(page.getByRole("progressbar", { name: "Rows judged" })).toBeVisible();
  await button(page, "Cancel the run").click();
  await expect(page.getByText("The run was cancelled.")).toBeVisible();
  await link(page, "Runs").click();
  await tab(page, "Queue").click();
  await expect(rowsOf(page, "Jobs").filter({ hasText: table })).toContainText(/Cancelled.*By author/);
  await inspect(page, "jobs");
});

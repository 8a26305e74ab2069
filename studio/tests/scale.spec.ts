import { addTable, monitor, run } from "./support/api";
import { button, expect, field, rowsOf, settled, test } from "./support/browser";
import { tab } from "./support/steps";

const MOST_ELEMENTS = 6000;

/** It holds the pages to a size, which is what keeps them quick. Times are printed, and decide nothing. */
test("500 columns and a million violations are shown a page at a time", async ({ open }) => {
  const table = "shop.sales.wide";
  const columns = Array.from({ length: 500 }, (_, index) => `c${index}`);
  await addTable(table, `${columns.join()}\n${`${columns.map(() => -1).join()}\n`.repeat(2000)}`);
  await monitor(table, { checks: [{ rule: "in_range", each: columns, with: { min: 0 }, gate: "warn" }] });
  const id = await run(table);
  const page = await open("author", "/account");
  await settled(page);

  async function view(name: string, go: () => Promise<unknown>, list: string, rows: number, text: string) {
    const started = performance.now();
    await go();
    await rowsOf(page, list).filter({ hasText: text }).first().waitFor();
    console.log(`${name}: ${Math.round(performance.now() - started)} ms`);
    await expect(rowsOf(page, list)).toHaveCount(rows);
    expect(await page.locator("*").count(), name).toBeLessThan(MOST_ELEMENTS);
  }

  await view("open the columns", () => page.goto(`/tables/${table}/columns`), "Columns", 50, "c49");
  await view("go to the checks", () => tab(page, "Checks").click(), "Checks", 50, "in_range(c49)");
  await view("search the checks", () => field(page, "Search checks").fill("c499"), "Checks", 1, "in_range(c499)");
  await view("go to the results", () => tab(page, "Results").click(), "Runs", 1, "2,000");
  await view("open the run", () => page.goto(`/runs/${id}`), "Checks", 50, "in_range(c0)");
  await view("go to the failing rows", () => tab(page, "Failing rows").click(), "Failing rows", 50, "-1");
  await expect(page.getByText("1–50 of 1,000,000")).toBeVisible();
  await view("open their last page", () => page.goto(`/runs/${id}/violations?page=20000`), "Failing rows", 50, "c499");
  await expect(button(page, "Next page")).toBeDisabled();
});

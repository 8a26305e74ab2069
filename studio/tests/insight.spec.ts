import { addTable, call, type Schemas } from "./support/api";
import { button, expect, field, inspect, link, rowsOf, test } from "./support/browser";
import { startListener } from "./support/listener";
import { beginRule, SOUND, submit, tab } from "./support/steps";

test("a table is profiled, and its suggestions are kept, dropped and adjusted", async ({ open }) => {
  const rows = Array.from(
    { length: 200 },
    (_, n) => `${n + 1},${n % 3 ? "web" : "shop"},${n % 50 ? ((n * n) % 97) + 1 : ""},visitor${n}@example.org`,
  );
  await addTable("shop.sales.visits", `visit_id,channel,minutes,email\n${rows.join("\n")}\n`);
  const page = await open("author", "/tables/shop.sales.visits/profile");
  await button(page, "Profile now").click();
  await expect(page.getByRole("row", { name: /^minutes/ })).toContainText("98%");
  await inspect(page, "profile");
  await page.getByRole("button", { name: /^channel/ }).click();
  await expect(rowsOf(page, "Commonest values")).toHaveText(["web133", "shop67"]);
  await inspect(page, "profile-column");
  await page.keyboard.press("Escape");

  await tab(page, "Checks").click();
  await link(page, "Suggest rules").click();
  await expect(field(page, "Keep in_list(channel)")).toBeChecked();
  await inspect(page, "suggestions");
  await button(page, "Drop all").click();
  await field(page, "Keep in_list(channel)").check();
  await page.getByRole("checkbox", { name: /^email/ }).check();
  await button(page, "Adjust in_list(channel)").click();
  await field(page, "Threshold").fill("90");
  await button(page, "Done").click();
  await button(page, "Keep 2 suggestions").click();
  await expect(page.getByRole("row", { name: /in_list\(channel\)/ })).toContainText("≥ 90%");
  await submit(page);
  const { draft } = await call<Schemas["TableDetails"]>("author", "GET", "/tables/shop.sales.visits");
  expect(draft?.definition).toMatchObject({
    checks: [{ rule: "in_list", threshold: 90 }],
    columns: { email: { sensitive: true } },
  });
});

test("a model writes a rule and improves it, once an admin has named one", async ({ open }) => {
  // The endpoint is scripted: this is about the pages, and not about what a model writes.
  const answers = ["{{amount}} > 0", "{{amount}} >= 2"];
  const model = await startListener(() => {
    const content = JSON.stringify({
      name: "real_payment",
      description: "A payment is worth something.",
      sql: answers.shift(),
    });
    return { choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] };
  });
  const page = await open("author", "/new-rule");
  await beginRule(page, "", "SQL", "shop.sales.payments");
  await button(page, "Write with AI").click();
  await expect(page.getByRole("dialog", { name: "AI is off" })).toBeVisible();

  const admin = await open("admin", "/admin/ai");
  await admin.getByLabel("Let authors draft rules").check();
  await field(admin, "Endpoint").fill(model.url);
  await field(admin, "Model").fill("scripted");
  await button(admin, "Save").click();
  await expect(button(admin, "Save")).toBeDisabled();

  page.once("dialog", (leaving) => void leaving.accept());
  await page.goto("/new-rule?table=shop.sales.payments&step=implementation");
  await page.getByRole("radio", { name: "SQL" }).click();
  await button(page, "Write with AI").click();
  await field(page, "What should the rule demand?").fill("Payments are positive");
  await inspect(page, "ai-request");
  await button(page, "Write").click();
  await button(page, "Use this rule").click();
  await expect(field(page, "SQL")).toHaveText("{{amount}} > 0");

  await button(page, "Improve").click();
  await field(page, "What should change?").fill("At least two euros");
  await button(page.getByRole("dialog"), "Improve").click();
  await expect(page.getByText("it fails 1 of 4 rows")).toBeVisible();
  await inspect(page, "ai-draft");
  await button(page, "Use this rule").click();
  await expect(field(page, "SQL")).toHaveText("{{amount}} >= 2");
  await expect(page.getByText(SOUND)).toBeVisible();
  expect(model.bodies[1]).toContain("{{amount}} > 0");
  model.stop();
});

test("the demo's short load shows as drift, and its untested rules as upkeep", async ({ open }) => {
  const page = await open("viewer", "/tables/orders");
  await expect(page.getByRole("list", { name: "Drift" })).toContainText(/\d+ rows, where about \d+ were expected/);
  await link(page, "Upkeep").click();
  await expect(page.getByRole("row", { name: /No tests has_lines/ })).toBeVisible();
});

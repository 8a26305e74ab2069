import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { PASSWORD } from "./support/api";
import { button, expect, field, inspect, link, pick, rowsOf, test } from "./support/browser";
import { startListener } from "./support/listener";
import { startServer } from "./support/server";
import { tab } from "./support/steps";

test("a new server is set up by its link, and says what to do first", async ({ open }) => {
  const folder = await mkdtemp(join(tmpdir(), "assay-studio-"));
  await writeFile(join(folder, "assay.yaml"), "version: 1\n");
  const server = await startServer("serve", folder);
  try {
    const page = await open(null, server.link);
    await field(page, "Name").fill("first");
    await field(page, "Password").fill(PASSWORD);
    await inspect(page, "set-up");
    await page.keyboard.press("Enter");
    await expect(page.getByText("No table is monitored yet")).toBeVisible();
    await link(page, "Go to the tables").click();
    await expect(page.getByText("No tables yet")).toBeVisible();
    await inspect(page, "tables-empty");
    await page.close();
  } finally {
    await server.stop();
    await rm(folder, { recursive: true });
  }
});

test("a new person sees just the tables that they are granted", async ({ open }) => {
  const admin = await open("admin", "/admin");
  await button(admin, "Add a person").click();
  await field(admin, "Name").fill("newcomer");
  await field(admin, "First password").fill(PASSWORD);
  await button(admin, "Add").click();
  await link(admin.getByRole("row", { name: /newcomer/ }), "Grants").click();
  await button(admin, "Add a grant").click();
  await pick(field(admin.getByRole("dialog"), "Tables"), "hr.*");
  await button(admin, "Grant").click();
  await expect(rowsOf(admin, "Grants")).toContainText("hr.*");

  const page = await open(null, "/tables");
  await field(page, "Name").fill("newcomer");
  await field(page, "Password").fill("not the password");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toBeVisible();
  await inspect(page, "sign-in");
  await field(page, "Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(rowsOf(page, "Tables")).toHaveText([/hr\.staff\.salaries/]);
  await page.goto("/tables/orders");
  await expect(page.getByRole("alert")).toContainText(/Not found|access/);
  await page.goto("/admin/people");
  await expect(page.getByText("This page needs the role admin")).toBeVisible();

  await tab(admin, "Audit log").click();
  await field(admin, "Search the log").fill("newcomer");
  await expect(rowsOf(admin, "Audit log").filter({ hasText: "hr.*" })).toContainText("admin");
});

test("a viewer reads a table's checks, and is offered no way to change them", async ({ open }) => {
  const page = await open("viewer", "/tables/orders/checks?by=rule");
  await expect(page.getByRole("row", { name: /lines_add_up/ })).toContainText(/Latest \(v1\).*Critical/);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await expect(page.getByRole("main").getByRole("combobox")).toHaveCount(0);
});

test("settings are kept, a token works until it is revoked, and a webhook gets its test", async ({ open, request }) => {
  const page = await open("admin", "/admin/retention");
  await field(page, "Days to keep failing rows").fill("400");
  await button(page, "Save").click();
  await expect(button(page, "Save")).toBeDisabled();
  await page.reload();
  await expect(field(page, "Days to keep failing rows")).toHaveValue("400");

  await tab(page, "Tags").click();
  await button(page, "New tag").click();
  await field(page, "Name").fill("personal");
  await page.getByRole("checkbox", { name: "Sensitive" }).check();
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: /personal/ })).toContainText("Sensitive");

  await tab(page, "Tokens").click();
  await button(page, "New token").click();
  await field(page, "Name").fill("nightly");
  await button(page, "Create").click();
  const headers = { Authorization: `Bearer ${await field(page, "Token").inputValue()}` };
  const status = async () => (await request.get(new URL("/api/v1/tables", page.url()).href, { headers })).status();
  expect(await status()).toBe(200);
  await button(page, "Done").click();
  await button(page, "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect.poll(status).toBe(401);

  const listener = await startListener(() => ({}));
  await tab(page, "Alerts").click();
  await button(page, "New webhook").click();
  await field(page, "Name").fill("on call");
  await field(page, "URL").fill(listener.url);
  await field(page, "Signing key").fill("${TEST_ALERT_KEY}");
  await inspect(page, "webhook");
  await button(page, "Save").click();
  await button(page, "Send a test").click();
  await expect(page.getByText("The test alert was delivered")).toBeVisible();
  expect(listener.bodies.map((body) => JSON.parse(body))).toMatchObject([{ event: "test" }]);
  await inspect(page, "admin-alerts-filled");
  await button(page, "Remove").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(page.getByText("Nobody is alerted yet")).toBeVisible();
  listener.stop();
});

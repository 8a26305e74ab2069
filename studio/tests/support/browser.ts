import { join } from "node:path";

import { AxeBuilder } from "@axe-core/playwright";
import { test as base, type BrowserContext, expect, type Locator, type Page } from "@playwright/test";

import { type Account, serverUrl, sessionOf } from "./api";

export { expect };

/** `open` gives a page of someone's. A test fails if any page throws, breaks its policy or asks another host. */
export const test = base.extend<{ open: (account: Account | null, address: string) => Promise<Page> }>({
  async open({ browser }, use) {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async (account, address) => {
      const { origin } = new URL(address, serverUrl());
      const context = await browser.newContext({
        baseURL: origin,
        storageState: account ? sessionOf(account) : undefined,
      });
      contexts.push(context);
      const page = await context.newPage();
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => {
        if (message.type() === "error" && !message.text().includes("responded with a status of 4"))
          faults.push(message.text());
      });
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== origin) faults.push(`It asked for ${request.url()}`);
      });
      await page.goto(address);
      return page;
    });
    expect(faults).toEqual([]);
    await Promise.all(contexts.map((context) => context.close()));
  },
});

type Scope = Page | Locator;

export function button(scope: Scope, name: string): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export function link(scope: Scope, name: string): Locator {
  return scope.getByRole("link", { name, exact: true });
}

export function field(scope: Scope, label: string): Locator {
  return scope.getByLabel(label, { exact: true });
}

export function rowsOf(scope: Scope, table: string): Locator {
  return scope.getByRole("table", { name: table, exact: true }).locator("tbody tr");
}

/** Chooses in a searchable picker, from the keyboard. */
export async function pick(picker: Locator, ...options: string[]) {
  const choices = picker.page().getByRole("dialog", { name: "Choices" });
  await picker.click();
  const staysOpen = (await choices.getByRole("listbox").getAttribute("aria-multiselectable")) === "true";
  for (const option of options) {
    await choices.getByRole("combobox").fill(option);
    await expect(choices.getByRole("option", { selected: true }).locator(".grow")).toHaveText(option);
    await picker.page().keyboard.press("Enter");
  }
  if (staysOpen) await picker.page().keyboard.press("Escape");
  await expect(choices).toBeHidden();
}

export async function settled(page: Page) {
  await expect(page.getByRole("heading", { level: 1, includeHidden: true })).toBeAttached();
  await expect(page.locator('.loading, [aria-busy="true"]')).toHaveCount(0);
}

/** Holds the page to axe in both themes. With SCREENSHOTS set to a folder, it also saves them there. */
export async function inspect(page: Page, name: string) {
  await settled(page);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    // Only colours differ between the themes.
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const faults = serious.flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ html }) => `${id}: ${html}`));
    expect.soft(faults, `${name}, ${colorScheme}`).toEqual([]);
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await page.screenshot({
        path: join(folder, `${name}-${colorScheme}.png`),
        fullPage: !(await page.getByRole("dialog").count()),
      });
  }
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  expect.soft(overflow, `${name} is wider than the window`).toBeLessThanOrEqual(0);
}

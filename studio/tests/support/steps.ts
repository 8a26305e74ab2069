import type { Page } from "@playwright/test";

import { button, expect, field, link, pick } from "./browser";

export const SOUND = "The engine finds no mistakes.";

export function tab(page: Page, name: string) {
  return page.getByRole("main").getByRole("navigation").getByRole("link", { name });
}

export function step(page: Page, name: string) {
  return button(page.getByRole("list", { name: "Steps" }), name);
}

/** From the first step of a new rule to its implementation. */
export async function beginRule(page: Page, name: string, kind: string, sample: string) {
  await field(page, "Name").fill(name);
  await button(page, "Next").click();
  await page.getByRole("radio", { name: kind }).click();
  await pick(field(page, "Sample table"), sample);
}

export async function submit(page: Page) {
  await button(page, "Submit for review").click();
  await expect(page.getByText("is waiting for approval")).toBeVisible();
}

export async function openReview(page: Page, name: string) {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Reviews" }).click();
  await link(page.getByRole("table", { name: "Reviews" }), name).click();
}

export async function approveReview(page: Page) {
  await button(page, "Approve").click();
  await expect(page.locator(".page-head").getByText(/^Approved v/)).toBeVisible();
}

/** From a table's checks to the settings of a new one. */
export async function chooseRule(page: Page, rule: string) {
  await button(page, "Apply a rule").click();
  await page.getByRole("combobox", { name: "Find a rule" }).fill(rule);
  await page
    .getByRole("option")
    .filter({ has: page.getByText(rule, { exact: true }) })
    .first()
    .click();
  return page.getByRole("dialog", { name: rule });
}

export async function runToFailingRows(page: Page) {
  await button(page, "Run now").click();
  await link(page, "See its results").click({ timeout: 60_000 });
  await tab(page, "Failing rows").click();
}

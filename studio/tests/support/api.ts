import { writeFile } from "node:fs/promises";
import { join } from "node:path";

import { type APIRequestContext, expect, request } from "@playwright/test";

import type { components } from "../../src/api/schema";

export type Schemas = components["schemas"];

/** Each account is named after its role, but for `partner`: an author who may read only `shop.*`. */
export type Account = "admin" | "approver" | "author" | "viewer" | "partner";

export const PASSWORD = "a long enough password";

export const serverUrl = () => process.env.STUDIO_TEST_URL ?? "";
export const serverFolder = () => process.env.STUDIO_TEST_FOLDER ?? "";
export const sessionOf = (account: Account) => join(serverFolder(), `${account}.json`);

export function newClient(storageState?: string): Promise<APIRequestContext> {
  return request.newContext({
    baseURL: serverUrl(),
    storageState,
    extraHTTPHeaders: { "X-Assay-Request": "1" },
    timeout: 120_000,
  });
}

export async function send<T>(client: APIRequestContext, method: string, path: string, data?: unknown): Promise<T> {
  const response = await client.fetch(`/api/v1${path}`, { method, data });
  const text = await response.text();
  if (!response.ok()) throw new Error(`${method} ${path}: ${text}`);
  return JSON.parse(text || "null") as T;
}

/** One call to the API, to arrange what a test is not about. */
export async function call<T>(account: Account, method: string, path: string, data?: unknown): Promise<T> {
  const client = await newClient(sessionOf(account));
  return send<T>(client, method, path, data).finally(() => client.dispose());
}

export async function writeData(name: string, text: string): Promise<string> {
  const source = `data/${name}.csv`;
  await writeFile(join(serverFolder(), source), text);
  return source;
}

export async function addTable(name: string, csv: string) {
  await call("admin", "POST", "/tables", {
    name,
    connection: { source: await writeData(name, csv) },
    grant_service: true,
  });
}

export async function approve(kind: "rule" | "table", name: string, version = 1) {
  const review = `/reviews/${kind}/${name}/${version}`;
  const { info } = await call<Schemas["Review"]>("approver", "GET", review);
  await call("approver", "POST", `${review}/approve`, { revision: info.revision });
}

export async function addRule(name: string, definition: Schemas["RuleDefinition"]) {
  await call("author", "POST", "/rules", { name, definition, submit: true });
  await approve("rule", name);
}

/** Gives a new table its first approved checks. */
export async function monitor(table: string, definition: Schemas["TableDefinition"]) {
  await call("author", "PUT", `/tables/${table}/draft`, { revision: 0, definition, submit: true });
  await approve("table", table);
}

/** Runs a table, and gives the run's id. */
export async function run(table: string, publish = false): Promise<string> {
  const { id } = await call<Schemas["Job"]>("approver", "POST", `/tables/${table}/runs`, { publish });
  const job = () => call<Schemas["Job"]>("approver", "GET", `/jobs/${id}`);
  await expect
    .poll(async () => (await job()).state, { timeout: 150_000, intervals: [300] })
    .not.toMatch(/queued|running/);
  const { run_id, error } = await job();
  if (!run_id) throw new Error(`The run failed: ${error}`);
  return run_id;
}

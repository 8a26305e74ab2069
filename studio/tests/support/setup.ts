import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { addTable, call, newClient, PASSWORD, type Schemas, send, sessionOf } from "./api";
import { startServer } from "./server";

const PEOPLE = [
  ["approver", "approver", "*"],
  ["author", "author", "*"],
  ["viewer", "viewer", "*"],
  ["partner", "author", "shop.*"],
] as const;

/** Starts the demo, with a signed-in account of each role and some reference tables. */
export default async function setup() {
  const folder = await mkdtemp(join(tmpdir(), "assay-studio-"));
  const server = await startServer("demo", folder, "--no-open");
  Object.assign(process.env, { STUDIO_TEST_URL: server.url, STUDIO_TEST_FOLDER: folder });
  async function teardown() {
    await server.stop();
    await rm(folder, { recursive: true });
  }
  try {
    await populate(new URL(server.link).hash.slice(1));
  } catch (error) {
    await teardown();
    throw error;
  }
  return teardown;
}

async function populate(token: string) {
  const admin = await newClient();
  await send(admin, "POST", "/auth/setup", { token, name: "admin", password: PASSWORD });
  await admin.storageState({ path: sessionOf("admin") });
  for (const [name, role, pattern] of PEOPLE) {
    await send(admin, "POST", "/users", { name, role, password: PASSWORD });
    await send(admin, "POST", "/grants", { user: name, pattern });
    const client = await newClient();
    await send(client, "POST", "/auth/sign-in", { name, password: PASSWORD });
    await client.storageState({ path: sessionOf(name) });
  }
  const policy = await call<Schemas["Policy"]>("admin", "GET", "/settings");
  await call("admin", "PUT", "/settings", { ...policy, self_approval: false });
  await addTable("shop.master.products", "sku,list_price\nTEA-01,6.50\nTEA-02,5.90\nCUP-01,7.25\n");
  await addTable("shop.sales.payments", "sale_id,amount\n1,6.50\n2,3.00\n2,2.90\n3,1.00\n");
  await addTable("hr.staff.salaries", "person,salary\nA,1\n");
}

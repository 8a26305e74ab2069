import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const BUILT = resolve(process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../../target"), "debug/assay");

/** Starts the binary, whose own copy of the studio is the one that is tested. */
export async function startServer(...command: string[]) {
  const child = spawn(process.env.ASSAY_BINARY ?? BUILT, [...command, "--listen", "127.0.0.1:0"], {
    env: { ...process.env, ASSAY_STORE: undefined, TEST_ALERT_KEY: "the tests' signing key" },
  });
  const closed = once(child, "close");
  const link = await new Promise<string>((found, failed) => {
    const said: string[] = [];
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        if (said.length < 50) said.push(line);
        const [match] = /http:\S+\/setup#\S+/.exec(line) ?? [];
        if (match) found(match);
      });
    }
    closed.then(() => failed(new Error(`The server ended:\n${said.join("\n")}`)), failed);
  });
  async function stop() {
    child.kill();
    await closed;
  }
  return { link, url: new URL(link).origin, stop };
}

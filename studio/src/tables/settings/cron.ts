import cronstrue from "cronstrue";

/** A schedule in words, if it can be read here. The server decides whether it is valid. */
export function describeCron(cron: string): string | undefined {
  try {
    return cronstrue.toString(cron, { use24HourTimeFormat: true });
  } catch {
    return undefined;
  }
}

/** One mistake that the server found in a definition. */
export interface Problem {
  message: string;
  help?: string | null;
}

/** A refusal or failure, in the server's own words. Its status is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly diagnostics: Problem[] = [],
  ) {
    super(message);
  }

  static async of(response: Response): Promise<ApiError> {
    // A proxy in front of the server may answer with something other than JSON.
    const body = (await response.json().catch(() => null)) as Partial<ApiError> | null;
    const message = body?.message ?? `The server answered with status ${response.status}.`;
    return new ApiError(response.status, body?.code ?? "unknown", message, body?.diagnostics ?? []);
  }
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ApiError ? error.status : undefined;
}

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : "Something went wrong.";
  // A path or a name keeps its spelling.
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

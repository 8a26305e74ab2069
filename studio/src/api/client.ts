import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";

import { ApiError } from "./error";
import type { components, paths } from "./schema";

/** The server's types, by their names in the OpenAPI document. */
export type Schemas = components["schemas"];

/** Plain calls. Each throws an `ApiError` unless it succeeds. */
export const http = createFetchClient<paths>({ headers: { "X-Assay-Request": "1" } });

http.use({
  async onResponse({ response }) {
    if (!response.ok) throw await ApiError.of(response);
  },
  onError({ error }) {
    return error instanceof TypeError ? new ApiError(0, "unreachable", "The server can't be reached.") : undefined;
  },
});

/** The same calls as hooks: `api.useQuery("get", path, init)` and `api.useMutation("post", path)`. */
export const api = createQueryClient(http);

/** The body of a plain call that has one. */
export async function bodyOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  const { data } = await call;
  if (data === undefined) throw new ApiError(0, "empty", "The server's answer was empty.");
  return data;
}

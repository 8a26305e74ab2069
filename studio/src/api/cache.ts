import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { toast } from "sonner";

import { messageOf, statusOf } from "./error";

declare module "@tanstack/react-query" {
  interface Register {
    mutationMeta: {
      /** What to announce when it succeeds. */
      success?: string;
      /** The page shows the error itself, so no toast does. */
      inlineError?: boolean;
      /** It changes nothing on the server, so nothing needs fetching again. */
      readOnly?: boolean;
    };
  }
}

export const SESSION_KEY = ["get", "/api/v1/auth/state"];

function noticeSignOut(error: unknown) {
  if (statusOf(error) === 401) void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false });
}

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, where being offline means nothing.
    queries: { networkMode: "always", staleTime: 5000, retry: (count, error) => statusOf(error) === 0 && count < 1 },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({
    // A change stays pending until what is on screen is fresh, so that the next one carries the new revision.
    async onSuccess(_data, _variables, _context, { meta }) {
      if (!meta?.readOnly) await queryClient.invalidateQueries({ queryKey: ["get"] });
      if (meta?.success) toast.success(meta.success);
    },
    onError(error, _variables, _context, { meta }) {
      noticeSignOut(error);
      if (!meta?.inlineError) toast.error(messageOf(error));
    },
  }),
});

import { useEffect } from "react";
import { useBlocker } from "react-router";

import { Dialog } from "./Dialog";

/** The state of a navigation that follows a save, and so loses nothing. */
export const SAVED = { saved: true };

/** While it is rendered, leaving the pages at and under `home` takes a confirmation. */
export function LeaveGuard({ home }: { home: string }) {
  const blocker = useBlocker(({ nextLocation: { pathname, state } }) => {
    const staysHome = pathname === home || pathname.startsWith(`${home}/`);
    return !staysHome && !(state as Partial<typeof SAVED> | null)?.saved;
  });
  useEffect(() => {
    const ask = (event: BeforeUnloadEvent) => event.preventDefault();
    window.addEventListener("beforeunload", ask);
    return () => window.removeEventListener("beforeunload", ask);
  }, []);
  if (blocker.state !== "blocked") return null;
  return (
    <Dialog
      title="Leave without saving?"
      description="Your changes will be lost."
      onClose={blocker.reset}
      submit={{ label: "Leave", danger: true, onSubmit: blocker.proceed }}
    />
  );
}

import clsx from "clsx";
import { CircleAlert, CircleCheck, Inbox, Info, Lock, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { ApiError, messageOf, statusOf } from "../api/error";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import { Prose } from "./Text";

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div className="loading" role="status" aria-label="Loading">
      {Array.from({ length: rows }, (_, index) => (
        <span key={index} />
      ))}
    </div>
  );
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, action, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

/** Stands in for a view that could not be loaded. */
export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }) {
  const status = statusOf(error);
  const view =
    status === 403
      ? { icon: Lock, title: "You don't have access" }
      : status === 404
        ? { icon: SearchX, title: "Not found" }
        : {
            icon: CircleAlert,
            title: "This couldn't be loaded",
            action: retry && <Button onClick={() => retry()}>Try again</Button>,
          };
  return (
    <div role="alert">
      <Empty {...view}>
        <Prose text={messageOf(error)} />
      </Empty>
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: unknown; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** A query's data, or its loading or error state. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) {
    const status = statusOf(query.error);
    return (
      <>
        {status !== undefined && (status === 0 || status >= 500) && (
          <Notice tone="warn">This could not be refreshed, and may be out of date.</Notice>
        )}
        {children(query.data)}
      </>
    );
  }
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}

const NOTICE_ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "neutral", action, children }: NoticeProps) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={clsx("notice", tone)} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

/** Why an action failed, with each mistake that the server found. Nothing, when there is no error. */
export function ErrorNotice({ error }: { error: unknown }) {
  if (!error) return null;
  const problems = error instanceof ApiError ? error.diagnostics : [];
  return (
    <Notice tone="bad">
      {problems.length === 0 && <Prose text={messageOf(error)} />}
      {problems.map(({ message, help }, index) => (
        <p key={index}>
          <Prose text={message} />
          {help && (
            <span className="hint">
              <Prose text={help} />
            </span>
          )}
        </p>
      ))}
    </Notice>
  );
}

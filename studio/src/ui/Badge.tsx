import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { words } from "../lib/format";

export type Tone = "neutral" | "good" | "warn" | "bad" | "accent";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, children }: BadgeProps) {
  return (
    <span className={clsx("badge", tone)} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

const STATUSES: Partial<Record<Tone, string[]>> = {
  good: ["pass", "open", "approved", "delivered"],
  bad: ["fail", "failed", "blocked", "error", "abandoned"],
  warn: ["sent_back", "interrupted"],
  accent: ["submitted", "running", "queued"],
};

/** The status of a check, gate, row, job or version. */
export function StatusBadge({ status, version }: { status: string; version?: number }) {
  const tone = (Object.keys(STATUSES) as Tone[]).find((tone) => STATUSES[tone]?.includes(status));
  return <Badge tone={tone}>{version ? `${words(status)} v${version}` : words(status)}</Badge>;
}

export function SeverityBadge({ severity }: { severity: string }) {
  return <span className={clsx("severity", severity)}>{words(severity)}</span>;
}

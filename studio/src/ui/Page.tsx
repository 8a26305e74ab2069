import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { Link } from "react-router";

interface PageProps {
  title: string;
  /** The pages above this one. */
  trail?: { to: string; label: string }[];
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  tabs?: ReactNode;
  children: ReactNode;
}

export function Page({ title, trail = [], badges, description, actions, tabs, children }: PageProps) {
  return (
    <>
      <title>{`${title} · Assay`}</title>
      <header className="page-head">
        <div className="page-title">
          {trail.map(({ to, label }) => (
            <Fragment key={to}>
              <Link to={to}>{label}</Link>
              <span aria-hidden>/</span>
            </Fragment>
          ))}
          <h1>{title}</h1>
          {badges}
          <div className="row page-actions">{actions}</div>
        </div>
        {description && <p className="muted">{description}</p>}
        {tabs}
      </header>
      <div className="page-body stack">{children}</div>
    </>
  );
}

interface CardProps {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or an editor that fills it. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, description, actions, flush, className, children }: CardProps) {
  return (
    <section className={clsx("card", className)}>
      {title && (
        <div className="card-head">
          <div className="grow">
            <h2>{title}</h2>
            {description && <p className="hint">{description}</p>}
          </div>
          {actions}
        </div>
      )}
      <div className={flush ? "card-flush" : "card-body stack"}>{children}</div>
    </section>
  );
}

/** Names with their values. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value != null && value !== false && value !== "")
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

interface DisclosureProps {
  title: string;
  hint?: string;
  /** Whether it starts open. */
  open?: boolean;
  children: ReactNode;
}

export function Disclosure({ title, hint, open, children }: DisclosureProps) {
  const [startsOpen] = useState(open);
  return (
    <details className="disclosure" open={startsOpen}>
      <summary>
        <ChevronRight />
        {title}
        {hint && <span className="hint">{hint}</span>}
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}

/** A line above a list: what it holds, then the actions. */
export function Toolbar({ hint, children }: { hint: ReactNode; children?: ReactNode }) {
  return (
    <div className="row">
      <p className="muted grow">{hint}</p>
      {children}
    </div>
  );
}

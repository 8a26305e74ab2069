import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, type LinkProps } from "react-router";

interface Look {
  variant?: "primary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
}

export type ButtonProps = Look & ComponentProps<"button"> & { busy?: boolean };

export function Button({ variant, small, icon: Icon, busy, className, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={clsx("button", variant, { small }, className)}
      // A disabled button would lose the keyboard's focus.
      aria-disabled={busy || undefined}
      onClick={(event) => (busy ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="ghost" className={clsx("square", className)} aria-label={label} title={label} {...rest} />;
}

export function LinkButton({ variant, small, icon: Icon, className, children, ...rest }: Look & LinkProps) {
  return (
    <Link className={clsx("button", variant, { small }, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

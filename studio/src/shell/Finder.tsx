import { keepPreviousData } from "@tanstack/react-query";
import { Command } from "cmdk";
import { ArrowRight, BookCheck, type LucideIcon, Search, Table2 } from "lucide-react";
import { Dialog } from "radix-ui";
import { useEffect, useState } from "react";
import { useNavigate } from "react-router";

import { ADMIN_PAGES } from "../admin/routes";
import { api } from "../api/client";
import { links } from "../lib/links";
import { useDebounced } from "../lib/useDebounced";
import { Button } from "../ui";
import { useMe } from "./session";

/** Jumps to any table, rule or page from the keyboard. */
export function Finder() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOpen(true);
    }
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button icon={Search} className="finder-button">
          Go to…
          <kbd>{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</kbd>
        </Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className="dialog" aria-describedby={undefined}>
          <Dialog.Title className="sr-only">Go to</Dialog.Title>
          <Places onLeave={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface Place {
  to: string;
  label: string;
  icon?: LucideIcon;
}

function Places({ onLeave }: { onLeave: () => void }) {
  const me = useMe();
  const navigate = useNavigate();
  const [text, setText] = useState("");
  const [selected, setSelected] = useState("");
  const init = { params: { query: { search: useDebounced(text.trim(), 100), limit: 6 } } };
  const tables = api.useQuery("get", "/api/v1/tables", init, { placeholderData: keepPreviousData });
  const rules = api.useQuery("get", "/api/v1/rules", init, { placeholderData: keepPreviousData });

  const all: Place[] = [
    ...(tables.data?.items ?? []).map(({ name }) => ({ to: links.table(name), label: name, icon: Table2 })),
    ...(rules.data?.items ?? []).map(({ name }) => ({ to: links.rule(name), label: name, icon: BookCheck })),
    ...(me.may("author") ? [{ to: links.newRule, label: "New rule" }] : []),
    { to: "/", label: "Overview" },
    { to: "/tables", label: "Tables" },
    { to: "/rules", label: "Rules" },
    { to: "/runs", label: "Runs" },
    { to: "/upkeep", label: "Upkeep" },
    { to: "/reviews", label: "Reviews" },
    { to: "/account", label: "Account and tokens" },
    ...(me.may("admin") ? ADMIN_PAGES : []),
  ];
  const places = all.filter(({ label }) => label.toLowerCase().includes(text.trim().toLowerCase()));
  // Answers arrive after the typing, so the first place is selected until another is.
  const current = places.find(({ to }) => to === selected) ?? places[0];

  return (
    <Command shouldFilter={false} label="Go to" value={current?.to ?? ""} onValueChange={setSelected}>
      <Command.Input value={text} onValueChange={setText} placeholder="Find a table, a rule or a page…" />
      <Command.List>
        {places.map(({ to, label, icon: Icon = ArrowRight }) => (
          <Command.Item
            key={to}
            value={to}
            onSelect={() => {
              onLeave();
              void navigate(to);
            }}
          >
            <Icon />
            <span className="truncate">{label}</span>
          </Command.Item>
        ))}
        <Command.Empty className="hint">Nothing matches.</Command.Empty>
      </Command.List>
    </Command>
  );
}

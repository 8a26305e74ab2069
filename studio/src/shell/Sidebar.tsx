import clsx from "clsx";
import {
  BookCheck,
  CircleUser,
  GitPullRequestArrow,
  History,
  LayoutDashboard,
  LogOut,
  Monitor,
  Moon,
  Settings,
  Sun,
  Table2,
  UserCog,
  Wrench,
} from "lucide-react";
import { Link, NavLink, useLocation, useNavigate } from "react-router";

import { api } from "../api/client";
import { links } from "../lib/links";
import { Button, Menu } from "../ui";
import { Finder } from "./Finder";
import { useMe } from "./session";
import { applyTheme } from "./theme";

export function Sidebar() {
  const me = useMe();
  const reviews = api.useQuery("get", "/api/v1/reviews", { params: { query: { limit: 1 } } });
  const { pathname } = useLocation();
  const waiting = reviews.data?.total ?? 0;
  return (
    <aside className="sidebar">
      <Link to="/" className="brand">
        <img src="/icon.svg" alt="" />
        Assay
      </Link>
      <Finder />
      <nav aria-label="Main">
        <NavLink to="/" end>
          <LayoutDashboard />
          Overview
        </NavLink>
        <NavLink to="/tables">
          <Table2 />
          Tables
        </NavLink>
        <NavLink to="/rules" className={clsx({ active: pathname === links.newRule })}>
          <BookCheck />
          Rules
        </NavLink>
        <NavLink to="/runs" className={clsx({ active: pathname === "/jobs" })}>
          <History />
          Runs
        </NavLink>
        <NavLink to="/reviews">
          <GitPullRequestArrow />
          Reviews
          {waiting > 0 && <span className="count">{waiting}</span>}
        </NavLink>
        <NavLink to="/upkeep">
          <Wrench />
          Upkeep
        </NavLink>
        {me.may("admin") && (
          <NavLink to="/admin">
            <Settings />
            Admin
          </NavLink>
        )}
      </nav>
      <AccountMenu />
    </aside>
  );
}

function AccountMenu() {
  const me = useMe();
  const navigate = useNavigate();
  // Loading the page again drops all that this person was shown.
  const signOut = api.useMutation("post", "/api/v1/auth/sign-out", {
    meta: { readOnly: true },
    onSuccess: () => window.location.assign("/"),
  });
  return (
    <Menu
      items={[
        { label: "Account and tokens", icon: UserCog, onSelect: () => void navigate("/account") },
        { label: "Light theme", icon: Sun, onSelect: () => applyTheme("light") },
        { label: "Dark theme", icon: Moon, onSelect: () => applyTheme("dark") },
        { label: "System theme", icon: Monitor, onSelect: () => applyTheme("system") },
        { label: "Sign out", icon: LogOut, onSelect: () => signOut.mutate({}) },
      ]}
    >
      <Button variant="ghost" icon={CircleUser}>
        <span className="truncate">{me.name}</span>
        {me.name !== me.role && <span className="hint">{me.role}</span>}
      </Button>
    </Menu>
  );
}

import { BookCheck, GitPullRequestArrow, LayoutDashboard, Settings, Table2 } from "lucide-react";
import { Link, NavLink } from "react-router";

export function Sidebar() {
  return (
    <aside className="sidebar">
      <Link to="/" className="brand">
        <img src="/icon.svg" alt="" />
        Assay
      </Link>
      <nav aria-label="Main">
        <NavLink to="/" end>
          <LayoutDashboard />
          Overview
        </NavLink>
        <NavLink to="/tables">
          <Table2 />
          Tables
        </NavLink>
        <NavLink to="/rules">
          <BookCheck />
          Rules
        </NavLink>
        <NavLink to="/reviews">
          <GitPullRequestArrow />
          Reviews
        </NavLink>
        <NavLink to="/admin">
          <Settings />
          Admin
        </NavLink>
      </nav>
    </aside>
  );
}

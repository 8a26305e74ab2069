import { links } from "../lib/links";
import { TableResults } from "../results/history/TableResults";
import { LinkButton } from "../ui";
import { useWorkspace } from "./workspace";

export function Results() {
  const { table, details, define } = useWorkspace();
  const firstStep = define && details.summary.checks === 0 && (
    <LinkButton to={`${links.table(table)}/checks`}>Apply rules</LinkButton>
  );
  return <TableResults table={table} firstStep={firstStep} />;
}

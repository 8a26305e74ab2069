import { api } from "../../api/client";
import { Select } from "../../ui";
import { splitRule } from "./lines";

interface VersionSelectProps {
  /** `name`, or `name@2`. */
  value: string;
  onChange: (value: string) => void;
  className?: string;
  "aria-label"?: string;
}

export function VersionSelect({ value, onChange, ...rest }: VersionSelectProps) {
  const { name, pinned } = splitRule(value);
  const rule = api.useQuery("get", "/api/v1/rules/{rule}", { params: { path: { rule: name } } }).data;
  const approved =
    rule?.versions.filter(({ status }) => status === "approved").map(({ version }) => String(version)) ?? [];
  const latest = rule?.summary.approved_version;
  const options = [
    { value: name, label: latest ? `Latest (v${latest})` : "Latest" },
    ...[...new Set([...approved, pinned])]
      .filter(Boolean)
      .map((version) => ({ value: `${name}@${version}`, label: `Pinned to v${version}` })),
  ];
  return <Select {...rest} options={options} value={value} onChange={onChange} />;
}

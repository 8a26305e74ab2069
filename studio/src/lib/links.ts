const part = encodeURIComponent;

/** The address of each thing that has a page. */
export const links = {
  table: (name: string) => `/tables/${part(name)}`,
  run: (id: string) => `/runs/${part(id)}`,
  rule: (name: string) => `/rules/${part(name)}`,
  ruleVersion: (name: string, version: number) => `/rules/${part(name)}?version=${version}`,
  editRule: (name: string) => `/rules/${part(name)}/edit`,
  newRule: "/new-rule",
  review: (kind: "rule" | "table", name: string, version: number) => `/reviews/${kind}/${part(name)}/${version}`,
};

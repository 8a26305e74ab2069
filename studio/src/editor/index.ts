export * from "./CodeEditor";
export * from "./dqdl";
export * from "./sql";

export * from "./ArgumentsForm";
export * from "./describe";

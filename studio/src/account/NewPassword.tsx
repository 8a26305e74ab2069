import { Field, Input } from "../ui";

const SHORTEST = 10;

interface NewPasswordProps {
  label?: string;
  optional?: boolean;
  value: string;
  onChange: (value: string) => void;
}

export function NewPassword({ label = "Password", optional, ...input }: NewPasswordProps) {
  return (
    <Field label={label} optional={optional} hint={`At least ${SHORTEST} characters.`}>
      <Input type="password" autoComplete="new-password" required={!optional} minLength={SHORTEST} {...input} />
    </Field>
  );
}

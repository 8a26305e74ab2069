import { type ReactNode, useState } from "react";

import { Button } from "./Button";
import { Card } from "./Page";
import { ErrorNotice } from "./States";

interface FormCardProps<T> {
  title: string;
  description?: ReactNode;
  /** What the server has. */
  saved: T;
  /** Usually a `mutateAsync` whose error is shown inline. */
  onSave: (value: T) => Promise<unknown>;
  readOnly?: boolean;
  children: (value: T, change: (part: Partial<T>) => void) => ReactNode;
}

const STALE = "Somebody has changed this since you began. Reset it, and repeat your change.";

/** Settings that are saved together. */
export function FormCard<T extends object>({
  title,
  description,
  saved,
  onSave,
  readOnly,
  children,
}: FormCardProps<T>) {
  // `from` is what was saved when the edit began.
  const [edited, setEdited] = useState<{ value: T; from: string }>();
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const value = edited?.value ?? saved;

  async function save() {
    setState({ busy: true });
    try {
      if (edited?.from !== JSON.stringify(saved)) throw new Error(STALE);
      await onSave(value);
      setEdited(undefined);
      setState({});
    } catch (error) {
      setState({ error });
    }
  }

  function reset() {
    setEdited(undefined);
    setState({});
  }

  return (
    <form
      aria-label={title}
      onSubmit={(event) => {
        event.preventDefault();
        void save();
      }}
    >
      <Card title={title} description={description}>
        <fieldset className="stack" disabled={readOnly}>
          {children(value, (part) =>
            setEdited({ value: { ...value, ...part }, from: edited?.from ?? JSON.stringify(saved) }),
          )}
        </fieldset>
        <ErrorNotice error={state.error} />
        {!readOnly && (
          <div className="row end">
            {edited && <Button onClick={reset}>Reset</Button>}
            <Button type="submit" variant="primary" disabled={!edited} busy={state.busy}>
              Save
            </Button>
          </div>
        )}
      </Card>
    </form>
  );
}

import { type ReactNode, useState } from "react";
import { useLocation } from "react-router";

import { queryClient, SESSION_KEY } from "../api/cache";
import { api } from "../api/client";
import { Button, ErrorNotice, Field, Input, Notice } from "../ui";
import { NewPassword } from "./NewPassword";

const ENTERING = {
  meta: { inlineError: true },
  // Whoever was here before may have been allowed to see more.
  onMutate: () => queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== SESSION_KEY[1] }),
};

export function SignIn() {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const signIn = api.useMutation("post", "/api/v1/auth/sign-in", ENTERING);
  return (
    <Entrance title="Sign in" onSubmit={() => signIn.mutate({ body: { name, password } })}>
      <Field label="Name">
        <Input required autoFocus autoComplete="username" value={name} onChange={setName} />
      </Field>
      <Field label="Password">
        <Input required type="password" autoComplete="current-password" value={password} onChange={setPassword} />
      </Field>
      <ErrorNotice error={signIn.error} />
      <Button type="submit" variant="primary" busy={signIn.isPending}>
        Sign in
      </Button>
    </Entrance>
  );
}

export function SetUp() {
  const token = useLocation().hash.slice(1);
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const setUp = api.useMutation("post", "/api/v1/auth/setup", ENTERING);
  return (
    <Entrance title="Set up this server" onSubmit={() => setUp.mutate({ body: { token, name, password } })}>
      {token ? (
        <>
          <p className="muted">Create the first admin, who can then add everybody else.</p>
          <Field label="Name">
            <Input required autoFocus autoComplete="username" value={name} onChange={setName} />
          </Field>
          <NewPassword value={password} onChange={setPassword} />
          <ErrorNotice error={setUp.error} />
          <Button type="submit" variant="primary" busy={setUp.isPending}>
            Create the admin
          </Button>
        </>
      ) : (
        <Notice>
          Nobody can sign in yet. Open the set-up link that <code>assay serve</code> printed when it started.
        </Notice>
      )}
    </Entrance>
  );
}

function Entrance({ title, onSubmit, children }: { title: string; onSubmit: () => void; children: ReactNode }) {
  return (
    <main className="entrance">
      <title>{`${title} · Assay`}</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <div className="brand">
          <img src="/icon.svg" alt="" />
          Assay
        </div>
        <h1>{title}</h1>
        {children}
      </form>
    </main>
  );
}

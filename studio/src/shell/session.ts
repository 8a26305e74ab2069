import { createContext, useContext } from "react";

export const ROLES = ["viewer", "author", "approver", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  name: string;
  role: Role;
}

export const PersonContext = createContext<Person | null>(null);

/** Who is signed in. Each role may do all that those before it may. */
export function useMe(): Person & { may: (role: Role) => boolean } {
  const person = useContext(PersonContext);
  if (!person) throw new Error("Nobody is signed in.");
  return { ...person, may: (role) => ROLES.indexOf(person.role) >= ROLES.indexOf(role) };
}

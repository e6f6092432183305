import { create, type StoreApi, type UseBoundStore } from "zustand";
import { LonglineError, messageOf } from "../../shared/errors.ts";
import { forget } from "../browser/remembered.ts";
import { attempt, reportFailure } from "../ui/toasts.tsx";
import { client } from "./client.ts";
import { dropPush, stopPush } from "./push.ts";

interface Access {
  status: "unknown" | "signed-in" | "signed-out";
  /** Why the person is looking at the sign-in page, if they did not choose to. */
  problem: string | null;
}

export const useAccess: UseBoundStore<StoreApi<Access>> = create<Access>(() => ({
  status: "unknown",
  problem: null,
}));

/** Signing out closes this page's own sockets, which is then no news to show. */
let signingOut = false;

/** Whether this page has shown somebody's sessions, and so still holds them in memory. */
let used = false;

function showSignIn(problem: string | null): void {
  if (!signingOut) useAccess.setState({ status: "signed-out", problem });
}

function showConsole(): void {
  if (used && useAccess.getState().status === "signed-out") location.reload();
  else useAccess.setState({ status: "signed-in", problem: null });
  used = true;
}

/** What a browser keeps belongs to one sign-in. However that ends, the next person gets none of it. */
async function forgetPerson(): Promise<void> {
  forget("session.");
  forget("new-session");
  // A push service that fails must not keep anybody from signing in. `renewPush` looks again.
  await dropPush().catch(reportFailure);
}

/** The server has refused this page. Drafts are erased only if that is because its sign-in is over. */
export function noteRefusal(error: Error): void {
  showSignIn(error.message);
  if (error instanceof LonglineError && error.type === "Unauthenticated")
    attempt(forgetIfSignedOut);
}

/** Another tab may have signed in afresh, and what is stored is then that person's. */
async function forgetIfSignedOut(): Promise<void> {
  if (!signingOut && !(await client.isSignedIn())) await forgetPerson();
}

export async function signIn(credential: { code: string } | { token: string }): Promise<void> {
  await client.signIn(credential);
  await forgetPerson();
  showConsole();
}

export async function signOut(): Promise<void> {
  signingOut = true;
  try {
    await stopPush();
    await client.signOut();
  } catch (error) {
    signingOut = false;
    throw error;
  }
  await forgetPerson();
  location.assign("/");
}

/** Finds out who is here, now and when a link is pasted into a tab that is already open. */
export function followSignInLinks(): void {
  function check(): void {
    enter(takeCode()).catch((error) => showSignIn(messageOf(error)));
  }
  check();
  window.addEventListener("hashchange", check);
}

/** A link opened a second time is spent, which is no trouble to someone it already signed in. */
async function enter(code: string | null): Promise<void> {
  if (await client.isSignedIn()) return showConsole();
  await forgetPerson();
  if (code) await signIn({ code });
  else showSignIn(null);
}

function takeCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (code !== null) history.replaceState(null, "", location.pathname + location.search);
  return code;
}

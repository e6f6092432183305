import { create, type StoreApi, type UseBoundStore } from "zustand";
import { LonglineError, messageOf } from "../../shared/errors.ts";
import { erasePersisted } from "../browser/persisted-store.ts";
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

/** Signing out closes this page's sockets, which must not then be shown as an error. */
let signingOut = false;

/** Whether this page has shown somebody's sessions, and so still holds them in memory. */
let hasShownData = false;

function showSignIn(problem: string | null): void {
  if (!signingOut) useAccess.setState({ status: "signed-out", problem });
}

function showConsole(): void {
  if (hasShownData && useAccess.getState().status === "signed-out") location.reload();
  else useAccess.setState({ status: "signed-in", problem: null });
  hasShownData = true;
}

/** Erases drafts and push notifications, so that the next person to sign in gets neither. */
async function clearPersonalData(): Promise<void> {
  erasePersisted("session.");
  erasePersisted("new-session");
  // A push service that fails must not keep anybody from signing in. `renewPush` checks later.
  await dropPush().catch(reportFailure);
}

/** The server has refused this page. Drafts are erased only if that is because its sign-in is over. */
export function handleRefusal(error: Error): void {
  showSignIn(error.message);
  if (error instanceof LonglineError && error.type === "Unauthenticated") attempt(clearIfSignedOut);
}

/** Another tab may have signed in afresh, and what is stored is then that person's. */
async function clearIfSignedOut(): Promise<void> {
  if (!signingOut && !(await client.isSignedIn())) await clearPersonalData();
}

export async function signIn(credential: { code: string } | { token: string }): Promise<void> {
  await client.signIn(credential);
  await clearPersonalData();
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
  await clearPersonalData();
  location.assign("/");
}

/** Finds out who is here, now and when a link is pasted into a tab that is already open. */
export function followSignInLinks(): void {
  function check(): void {
    resumeOrSignIn(takeCode()).catch((error) => showSignIn(messageOf(error)));
  }
  check();
  window.addEventListener("hashchange", check);
}

/** A code works once, so it is ignored if this browser is already signed in. */
async function resumeOrSignIn(code: string | null): Promise<void> {
  if (await client.isSignedIn()) return showConsole();
  await clearPersonalData();
  if (code) await signIn({ code });
  else showSignIn(null);
}

function takeCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (code !== null) history.replaceState(null, "", location.pathname + location.search);
  return code;
}

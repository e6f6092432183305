import { create, type StoreApi, type UseBoundStore } from "zustand";
import { messageOf } from "../../shared/errors.ts";
import { client } from "../app/client.ts";
import { forget } from "../app/remembered.ts";
import { stopPush } from "../settings/push.ts";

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

export function showSignIn(problem: string | null): void {
  if (!signingOut) useAccess.setState({ status: "signed-out", problem });
}

export async function signIn(credential: { code: string } | { token: string }): Promise<void> {
  await client.signIn(credential);
  useAccess.setState({ status: "signed-in", problem: null });
}

/** Leaves nothing of the person's behind, in storage or in memory. */
export async function signOut(): Promise<void> {
  signingOut = true;
  try {
    await stopPush();
    await client.signOut();
  } catch (error) {
    signingOut = false;
    throw error;
  }
  forget("session.");
  forget("new-session");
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
  if (await client.isSignedIn()) useAccess.setState({ status: "signed-in", problem: null });
  else if (code) await signIn({ code });
  else showSignIn(null);
}

function takeCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (code !== null) history.replaceState(null, "", location.pathname + location.search);
  return code;
}

import type { PushTarget } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";

export function canPush(): boolean {
  return "serviceWorker" in navigator && "PushManager" in window;
}

async function currentSubscription(): Promise<PushSubscription | null> {
  const registration = canPush() ? await navigator.serviceWorker.getRegistration() : undefined;
  return registration?.pushManager.getSubscription() ?? null;
}

export async function startPush(): Promise<void> {
  // Safari asks only as the direct result of a tap, so this comes before any other wait.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(
      "Notifications are blocked. Allow them for this site in the browser's settings.",
    );
  }
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const { public_key } = await client.access.pushKey();
  const subscription = await pushManager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: public_key,
  });
  await client.access.subscribePush(subscription.toJSON() as PushTarget);
}

/** The server forgets a device when its sign-in ends, so each visit tells it again. Returns whether it is on. */
export async function renewPush(): Promise<boolean> {
  const subscription = await currentSubscription();
  if (subscription) await client.access.subscribePush(subscription.toJSON() as PushTarget);
  return subscription !== null;
}

export async function stopPush(): Promise<void> {
  const subscription = await currentSubscription();
  if (!subscription) return;
  await client.access.unsubscribePush(subscription.endpoint);
  await subscription.unsubscribe();
}

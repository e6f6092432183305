import type { ReactNode } from "react";
import type { PendingItem } from "../../shared/session/conversation.ts";
import { Approval } from "./approval.tsx";

/** What is said of each kind of request while it is out of sight. */
export const PENDING_WORDS: Record<PendingItem["kind"], { label: string; announcement: string }> = {
  permission: { label: "Approval needed", announcement: "The agent is waiting for your approval." },
};

/** The form in which a person answers a request. */
export function Pending({ item }: { item: PendingItem }): ReactNode {
  switch (item.kind) {
    case "permission":
      return <Approval asked={item.asked} />;
  }
}

import type { Policy } from "../../shared/client/index.ts";
import type { Choice } from "../ui/field.tsx";

export const POLICIES: readonly Choice<Policy>[] = [
  { value: "ask", name: "Ask me", description: "The agent waits for your answer to each request." },
  { value: "allow_once", name: "Allow all", description: "Every request is allowed without you." },
  { value: "deny", name: "Deny all", description: "Every request is denied without you." },
];

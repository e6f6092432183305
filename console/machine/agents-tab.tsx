import type { ReactNode } from "react";

export default function AgentsTab(): ReactNode {
  return null;
}

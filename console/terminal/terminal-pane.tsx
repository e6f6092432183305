import type { ReactNode } from "react";

export default function TerminalPane(): ReactNode {
  return null;
}

import type { ReactNode } from "react";

export default function MachinePage(): ReactNode {
  return null;
}

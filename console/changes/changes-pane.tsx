import type { ReactNode } from "react";

export default function ChangesPane(): ReactNode {
  return null;
}

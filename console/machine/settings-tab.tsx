import type { ReactNode } from "react";

export default function SettingsTab(): ReactNode {
  return null;
}

import type { ReactNode } from "react";
import { useAccess } from "../sign-in/access.ts";
import { SignInPage } from "../sign-in/sign-in-page.tsx";
import { Boundary } from "../ui/boundary.tsx";
import { Questions } from "../ui/question.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Shell } from "./shell.tsx";

export function App(): ReactNode {
  const { status, problem } = useAccess();
  return (
    <Boundary>
      {status === "signed-in" && <Shell />}
      {status === "signed-out" && <SignInPage problem={problem} />}
      <Questions />
      <Toasts />
    </Boundary>
  );
}

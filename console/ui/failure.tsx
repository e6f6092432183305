import type { ReactNode } from "react";
import { Banner } from "./banner.tsx";
import { Button } from "./button.tsx";
import { Message } from "./message.tsx";

/** Shows the failure of a `useTask` or a `useLoaded`, if there is one. */
export function Failure({ of }: { of: { failure: string | null; retry?(): void } }): ReactNode {
  if (of.failure === null) return null;
  return (
    <Banner
      tone="danger"
      role="alert"
      action={of.retry && <Button onClick={of.retry}>Try again</Button>}
    >
      <Message text={of.failure} />
    </Banner>
  );
}

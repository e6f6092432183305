import type { ReactNode } from "react";
import { Banner } from "./banner.tsx";
import { Button } from "./button.tsx";
import { Loading } from "./empty.tsx";
import { Message } from "./message.tsx";

interface Failable {
  failure: string | null;
  busy?: boolean;
  retry?(): void;
}

/** Shows the failure of a `useTask` or a `useLoaded`, if there is one. */
export function Failure({ of }: { of: Failable }): ReactNode {
  if (of.failure === null) return null;
  return (
    <Banner
      tone="danger"
      role="alert"
      action={
        of.retry && (
          <Button busy={of.busy ?? false} onClick={of.retry}>
            Try again
          </Button>
        )
      }
    >
      <Message text={of.failure} />
    </Banner>
  );
}

/** The same, or a spinner until a `useLoaded` has its first value. */
export function LoadStatus({ of }: { of: Failable & { value: unknown } }): ReactNode {
  return of.value === null && of.failure === null ? <Loading /> : <Failure of={of} />;
}

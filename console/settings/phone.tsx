import { QrCode } from "lucide-react";
import { type ReactNode, useState } from "react";
import { client } from "../app/client.ts";
import { Button } from "../ui/button.tsx";
import { attempt } from "../ui/toasts.tsx";
import { Topic } from "../ui/topic.tsx";
import { SecretDialog, signInLink } from "./secret.tsx";

export function Phone(): ReactNode {
  const [code, setCode] = useState<string | null>(null);
  const show = (): void => attempt(async () => setCode((await client.createSignInCode()).code));
  return (
    <Topic
      title="Another device"
      about="Sign in a phone without typing anything."
      action={
        <Button icon={QrCode} onClick={show}>
          Show QR code
        </Button>
      }
    >
      {code && (
        <SecretDialog
          title="Sign in another device"
          about="Scan this with its camera. It signs in one browser as you, within 15 minutes."
          text={signInLink(code)}
          onClose={() => setCode(null)}
        />
      )}
    </Topic>
  );
}

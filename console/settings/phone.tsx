import { QrCode } from "lucide-react";
import { type ReactNode, useState } from "react";
import { client } from "../server/client.ts";
import { Button } from "../ui/button.tsx";
import { Failure } from "../ui/failure.tsx";
import { Topic } from "../ui/topic.tsx";
import { useTask } from "../ui/use-task.ts";
import { SecretDialog, signInLink } from "./secret.tsx";

export function Phone(): ReactNode {
  const [code, setCode] = useState<string | null>(null);
  const task = useTask();
  const show = (): void => task.run(async () => setCode((await client.createSignInCode()).code));
  return (
    <Topic
      title="Another device"
      about="Sign in a phone without typing anything."
      action={
        <Button icon={QrCode} busy={task.busy} onClick={show}>
          Show QR code
        </Button>
      }
    >
      <Failure of={task} />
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

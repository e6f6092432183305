import { Bell, BellOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { canPush, renewPush, startPush, stopPush } from "../server/push.ts";
import { Button } from "../ui/button.tsx";
import { Failure } from "../ui/failure.tsx";
import { attempt } from "../ui/toasts.tsx";
import { Topic } from "../ui/topic.tsx";
import { useTask } from "../ui/use-task.ts";

export function Notifications(): ReactNode {
  const [on, setOn] = useState(false);
  const task = useTask();
  useEffect(() => attempt(() => renewPush().then(setOn)), []);
  const toggle = (): void => task.run(() => (on ? stopPush() : startPush()).then(() => setOn(!on)));
  return (
    <Topic
      title="Notifications"
      about={
        canPush()
          ? `This device is ${on ? "" : "not "}told when an agent needs you, finishes or fails.`
          : "This browser cannot be notified. On an iPhone, add Longline to the Home Screen first."
      }
      action={
        canPush() && (
          <Button icon={on ? BellOff : Bell} busy={task.busy} onClick={toggle}>
            {on ? "Turn off" : "Turn on"}
          </Button>
        )
      }
    >
      <Failure of={task} />
    </Topic>
  );
}

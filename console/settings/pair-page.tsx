import "./pair-page.css";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import type { PairingInfo } from "../../shared/client/index.ts";
import { NEW_SESSION } from "../browser/paths.ts";
import { Page, PageBody } from "../page/page.tsx";
import { client } from "../server/client.ts";
import { Banner } from "../ui/banner.tsx";
import { Button } from "../ui/button.tsx";
import { CommandLine } from "../ui/copy.tsx";
import { Empty } from "../ui/empty.tsx";
import { Failure } from "../ui/failure.tsx";
import { TextField } from "../ui/text-field.tsx";
import { useTask } from "../ui/use-task.ts";

const CONSEQUENCES: Record<PairingInfo["kind"], string> = {
  runner: "It will be able to run your sessions, and will see the prompts you send to it.",
  cli: "It will be able to do everything that you can, including running code on your machines.",
};

/** A link only fills in the code. The person sees what is asking before anything is paired. */
export default function PairPage(): ReactNode {
  const [linked] = useState(location.hash.slice(1));
  const [code, setCode] = useState(linked);
  const [asking, setAsking] = useState<PairingInfo | null>(null);
  const [paired, setPaired] = useState(false);
  const task = useTask();
  // A code that is not found is left in the field, where Continue says why.
  useEffect(
    () => void (linked && client.access.findPairing(linked).then(setAsking, () => setAsking(null))),
    [linked],
  );
  const find = (): Promise<void> => client.access.findPairing(code).then(setAsking);
  const confirm = (): Promise<void> =>
    client.access.confirmPairing(code).then(() => setPaired(true));
  if (paired) {
    return (
      <Page title="Pair">
        <Empty icon={CircleCheck} title={`${asking?.name} is paired`}>
          <Link href={NEW_SESSION}>Start a session</Link>
        </Empty>
      </Page>
    );
  }
  return (
    <Page title="Pair">
      <PageBody>
        <form className="stack" onSubmit={task.submitting(asking ? confirm : find)}>
          {!linked && (
            <>
              <p className="muted">
                To add a machine, run this in the folder where its agents may work. It shows a code.
              </p>
              <CommandLine command={`longline runner --server ${location.origin}`} />
            </>
          )}
          <TextField
            label="Code"
            className="pair-code"
            value={code}
            onChange={(typed) => {
              setCode(typed);
              setAsking(null);
            }}
          />
          {asking && (
            <Banner tone="warning" role="status" title={`“${asking.name}” asks to be paired`}>
              <p>{CONSEQUENCES[asking.kind]} Go on only if this code is on a screen of your own.</p>
            </Banner>
          )}
          <Failure of={task} />
          <Button type="submit" variant="primary" busy={task.busy} disabled={code.trim() === ""}>
            {asking ? "Pair it" : "Continue"}
          </Button>
        </form>
      </PageBody>
    </Page>
  );
}

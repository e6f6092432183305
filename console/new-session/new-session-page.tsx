import "./new-session.css";
import { Laptop } from "lucide-react";
import type { ReactNode } from "react";
import { Page, PageBody } from "../page/page.tsx";
import { useOverview } from "../server/overview.ts";
import { Spinner } from "../ui/button.tsx";
import { CommandLine } from "../ui/copy.tsx";
import { Empty, Loading } from "../ui/empty.tsx";
import { SessionForm } from "./session-form.tsx";

export function NewSessionPage(): ReactNode {
  const inventory = useOverview((overview) => overview.inventory);
  const runner = inventory?.runners.find(({ online }) => online);
  return (
    <Page title="New session">
      {!inventory && <Loading />}
      {inventory && !runner && <NoMachine known={inventory.runners.length > 0} />}
      {inventory && runner && (
        <PageBody>
          <SessionForm inventory={inventory} firstOnline={runner} />
        </PageBody>
      )}
    </Page>
  );
}

/** `known` means that a runner has connected before, so it has a token and needs no pairing. */
function NoMachine({ known }: { known: boolean }): ReactNode {
  const command = `longline runner --server ${location.origin}`;
  return (
    <Empty icon={Laptop} title={known ? "No machine is online" : "Connect a machine"}>
      <p>
        Agents run on your own machine. Run this there, in the directory they may work in
        {known ? "." : ". It shows a link for you to confirm."}
      </p>
      <CommandLine command={command} />
      <p className="row small" role="status">
        <Spinner /> Waiting for it to connect
      </p>
    </Empty>
  );
}

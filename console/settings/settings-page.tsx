import type { ReactNode } from "react";
import type { Grant } from "../../shared/client/index.ts";
import { Page, PageBody } from "../page/page.tsx";
import { Failure } from "../ui/failure.tsx";
import { useHeldGrants } from "./grant-dialog.tsx";
import { Machines } from "./machines.tsx";
import { Notifications } from "./notifications.tsx";
import { People } from "./people.tsx";
import { Phone } from "./phone.tsx";
import { Tokens } from "./tokens.tsx";

export default function SettingsPage(): ReactNode {
  const held = useHeldGrants();
  const holds = (grant: Grant): boolean => held.value?.some(({ name }) => name === grant) ?? false;
  return (
    <Page title="Machines and access">
      <PageBody>
        <Failure of={held} />
        {held.value && (
          <div className="topics rows">
            <Machines editable={holds("settings")} />
            <Notifications />
            <Phone />
            {holds("settings") && <Tokens held={held.value} />}
            {holds("admin") && <People held={held.value} />}
          </div>
        )}
      </PageBody>
    </Page>
  );
}

import "./context-pane.css";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { prefaceOf } from "../../shared/client/index.ts";
import { Panel, PanelText } from "../content/panel.tsx";
import { useScope, useSession } from "../session/session-scope.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Loading } from "../ui/empty.tsx";
import { Failure } from "../ui/failure.tsx";
import { useTask } from "../ui/use-task.ts";
import { EditReview } from "./edit-review.tsx";
import { Editor } from "./editor.tsx";
import { OpenFromDevice, OpenFromWorkspace } from "./open-file.tsx";
import { SaveFile } from "./save-file.tsx";
import { useBuffer } from "./use-buffer.ts";

const STANDINGS = {
  private: "Only you can see this.",
  shared: "The agent can read and edit this.",
  changed: "Changes go with your next message.",
};

export default function ContextPane(): ReactNode {
  const { buffer } = useScope();
  const shared = useSession((view) => view.shared);
  const ended = useSession((view) => view.summary.state === "ended");
  const { document, standing } = useBuffer();
  const { file } = useStore(buffer.disk);
  const task = useTask();
  if (!shared) return <Loading />;
  if (standing === "edited") return <EditReview shared={shared} mine={document} />;
  return (
    <>
      <div className="context-file row">
        <input
          ref={(input) => showEnd(input)}
          className="input grow"
          aria-label="Document name"
          spellCheck={false}
          value={document.path}
          onChange={({ target }) => buffer.changes.setState({ path: target.value })}
        />
        {file?.path === document.path && <SaveFile file={file} text={document.text} />}
        <OpenFromWorkspace />
        <OpenFromDevice />
        <CopyButton text={document.text} label="Copy document" />
      </div>
      {/* Each file has an editor of its own, so that undo cannot bring in another's text. */}
      <Editor key={file?.path} document={document} onChange={buffer.changes.setState} />
      <div className="context-foot stack">
        <Preview />
        <Failure of={task} />
        <div className="row">
          <p className="grow muted small" role="status">
            {STANDINGS[standing]}
          </p>
          {standing !== "private" && (
            <Button
              disabled={task.busy || ended}
              onClick={() => task.run(() => buffer.stopSharing())}
            >
              Stop sharing
            </Button>
          )}
          {standing !== "shared" && (
            <Button
              variant="primary"
              busy={task.busy}
              disabled={ended}
              onClick={() => task.run(() => buffer.share())}
            >
              {standing === "private" ? "Share" : "Share now"}
            </Button>
          )}
        </div>
      </div>
    </>
  );
}

/** Of a path that does not fit, the file's name is the part to see. */
function showEnd(input: HTMLInputElement | null): void {
  if (input && !input.matches(":focus")) input.scrollLeft = input.scrollWidth;
}

/** The very text that will go before the next prompt, from the function that the keeper uses. */
function Preview(): ReactNode {
  const told = useSession((view) => view.shared?.told);
  const { context, standing } = useBuffer();
  const title = {
    private: "Once shared, the agent will be told",
    shared: told ? "The agent has been told" : "With your next message, the agent will be told",
    changed: "With your next message, the agent will be told",
    edited: "",
  }[standing];
  return (
    <figure aria-label="What the agent is told">
      <Panel title={title}>
        <PanelText wrap>{prefaceOf(context)}</PanelText>
      </Panel>
    </figure>
  );
}

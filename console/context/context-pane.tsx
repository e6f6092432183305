import "./context-pane.css";
import { FileUp } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { prefaceOf } from "../../shared/client/index.ts";
import { formatBytes, MAX_DOCUMENT_BYTES } from "../../shared/limits.ts";
import { Panel, PanelText } from "../content/panel.tsx";
import { useScope, useSession } from "../session/session-scope.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Loading } from "../ui/empty.tsx";
import { Failure } from "../ui/failure.tsx";
import { askToConfirm } from "../ui/question.tsx";
import { attempt } from "../ui/toasts.tsx";
import { useTask } from "../ui/use-task.ts";
import { EditReview } from "./edit-review.tsx";
import { Editor } from "./editor.tsx";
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
  const task = useTask();
  if (!shared) return <Loading />;
  if (standing === "edited") return <EditReview shared={shared} mine={document} />;
  return (
    <>
      <div className="context-file row">
        <input
          className="input grow"
          aria-label="Document name"
          spellCheck={false}
          value={document.path}
          onChange={({ target }) => buffer.changes.setState({ path: target.value })}
        />
        <OpenFile />
        <CopyButton text={document.text} label="Copy document" />
      </div>
      <Editor document={document} onChange={buffer.changes.setState} />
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

function OpenFile(): ReactNode {
  const { buffer } = useScope();
  const picker = useRef<HTMLInputElement>(null);

  async function open(file: File): Promise<void> {
    if (file.size > MAX_DOCUMENT_BYTES) {
      throw new Error(`${file.name} is over the limit of ${formatBytes(MAX_DOCUMENT_BYTES)}.`);
    }
    const text = await file.text();
    if (text.includes("\0")) throw new Error(`${file.name} is not a text file.`);
    const warning = "The text that is in the editor now will be replaced.";
    const hasText = Boolean(buffer.changes.getState().text?.trim());
    if (hasText && !(await askToConfirm({ title: `Open ${file.name}?`, verb: "Replace", warning })))
      return;
    buffer.changes.setState({ path: file.name, text, selection: null, cursor: null });
  }

  return (
    <>
      <IconButton
        label="Open a file from this device"
        icon={FileUp}
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) attempt(() => open(file));
          target.value = "";
        }}
      />
    </>
  );
}

import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { QrCode } from "../ui/qr-code.tsx";

/** A token or a link, which the server will not show again. */
export interface Secret {
  title: string;
  about: string;
  text: string;
}

export function SecretDialog({
  title,
  about,
  text,
  onClose,
}: Secret & { onClose(): void }): ReactNode {
  const isLink = text.startsWith("http");
  return (
    <Dialog title={title} onClose={onClose}>
      <p className="muted">{about}</p>
      {isLink && location.protocol === "http:" && (
        <p className="muted small">
          This server is local, so the link opens only on this computer.
        </p>
      )}
      {isLink && <QrCode text={text} />}
      <div className="row">
        <input
          className="input grow"
          aria-label={isLink ? "Link" : "Token"}
          readOnly
          value={text}
          onFocus={({ target }) => target.setSelectionRange(0, text.length, "backward")}
        />
        <CopyButton text={text} label="Copy" />
      </div>
      <div className="dialog-buttons">
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}

export function signInLink(code: string): string {
  return `${location.origin}/#sign-in=${code}`;
}

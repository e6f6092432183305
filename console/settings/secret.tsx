import type { ReactNode } from "react";
import { encode } from "uqr";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";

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
    <Dialog label={title} onClose={onClose}>
      <div className="dialog-body stack">
        <h2>{title}</h2>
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
      </div>
    </Dialog>
  );
}

/** Black on white in either theme, since not every camera reads the reverse. */
export function QrCode({ text }: { text: string }): ReactNode {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) =>
    row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")),
  );
  return (
    <svg
      className="qr-code"
      viewBox={`0 0 ${size} ${size}`}
      role="img"
      aria-label="QR code of the link"
      shapeRendering="crispEdges"
    >
      <path d={squares.join("")} fill="black" />
    </svg>
  );
}

export function signInLink(code: string): string {
  return `${location.origin}/#sign-in=${code}`;
}

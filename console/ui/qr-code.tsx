import "./qr-code.css";
import type { ReactNode } from "react";
import { encode } from "uqr";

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

import type { CSSProperties } from "react";

/** In characters, as is `margin`. */
const MAX_INDENT = 16;

/** A line that wraps carries on under its own start, so that the code keeps its shape. */
export function hangingIndent(line: string, margin = 0): CSSProperties {
  const hang = Math.min(line.search(/[^ ]|$/) + 2, MAX_INDENT);
  return { paddingLeft: `${hang + margin}ch`, textIndent: `-${hang}ch` };
}

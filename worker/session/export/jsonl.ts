import type { SessionEvent } from "../../../shared/schema/events.ts";
import type { Transcript } from "../storage/transcript.ts";

/** One event a line, with every value whole. A large one is written a piece at a time. */
export function* jsonlExport(transcript: Transcript): Generator<string> {
  for (const line of transcript.log.between(-1, transcript.state.head)) {
    if (line.includes('"blobs":')) yield* wholeLine(JSON.parse(line), transcript);
    else yield line;
    yield "\n";
  }
}

function* wholeLine(
  { blobs = [], ...event }: SessionEvent,
  transcript: Transcript,
): Generator<string> {
  const uncut = Object.entries(event).filter(([name]) => !blobs.some(({ path }) => path === name));
  yield JSON.stringify(Object.fromEntries(uncut)).slice(0, -1);
  for (const { path, blob_id } of blobs) {
    const quote = typeof Reflect.get(event, path) === "string" ? '"' : "";
    yield `,${JSON.stringify(path)}:${quote}`;
    for (const piece of transcript.blobs.pieces(blob_id)) {
      yield quote ? JSON.stringify(piece).slice(1, -1) : piece;
    }
    yield quote;
  }
  yield "}";
}

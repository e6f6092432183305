import { once } from "node:events";
import { get } from "node:http";

/** Gives each event's data, parsed. Resolves with the request once the answer has begun. */
export async function readEvents(url, onData) {
  const request = get(url, { agent: false, headers: { accept: "text/event-stream" } });
  const [response] = await once(request, "response");
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}.`);
  let rest = "";
  // Closing the request at the end of a run aborts the answer.
  response.on("error", () => undefined);
  response.setEncoding("utf8").on("data", (text) => {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) onData(JSON.parse(line.slice(5)));
  });
  return request;
}

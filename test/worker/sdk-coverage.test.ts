import { expect, test } from "vitest";
import { ApiClient } from "../../shared/client/api-client.ts";
import { ORIGIN } from "./support/api.ts";
import { documentedRoutes } from "./support/routes.ts";

const ID = "00000000-0000-4000-8000-000000000000";
/** Most calls leave their arguments to the server. These look at them first. */
const ARGUMENTS = { add: [ID, { entry: {} }], completeSignIn: ["?state=s"] };

/** The request that each of the SDK's calls begins with, as `method path`. */
async function requestsOfEveryCall() {
  const requests = new Set();
  const note = (method, url) => requests.add(`${method.toLowerCase()} ${new URL(url).pathname}`);
  const network = {
    async fetch(url, { method }) {
      note(method, url);
      return Response.json({ error_type: "Forbidden", message: "Only counting." }, { status: 403 });
    },
    openSocket(url) {
      note("GET", url);
      return { close: () => undefined };
    },
  };
  const client = new ApiClient({ url: ORIGIN, network });
  for (const group of [client, ...Object.values(client)]) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(group)));
    for (const [name, { value }] of members) {
      if (!value || name === "constructor") continue;
      const [outcome] = await Promise.allSettled([
        (async () => group[name](...(ARGUMENTS[name] ?? [ID, ID, ID, ID])))(),
      ]);
      outcome.value?.close?.();
    }
  }
  return [...requests];
}

test("the SDK has a call for every route that a person can use, and none for a route that is not documented", async () => {
  const requests = await requestsOfEveryCall();
  const routes = (await documentedRoutes()).filter(({ access }) => !access.endsWith("_token"));
  const requestFor = ({ name }) => name.replace(/\{\w+\}/g, ID);
  expect(requests.toSorted()).toEqual([...new Set(routes.map(requestFor))].toSorted());
});

import { setTimeout as sleep } from "node:timers/promises";
import { REQUESTS_PER_SECOND } from "../../shared/limits.ts";
import { script } from "../../test/support/follower.ts";
import { Stack } from "../../test/support/stack.ts";
import { alternating, median, printTable, timed, times, using } from "../measure.ts";

const SIZES = [1000, 10_000];
const ANSWER = "The retry loop gave up too early, so I moved the timeout into the client. ".repeat(
  12,
);
const CALLS = {
  "List, first page": ({ client }) => client.list(),
  "List, oldest page": ({ client }) => client.list({ before: "51" }),
  "List, filtered to the oldest": ({ client }) => client.list({ harness: "scripted" }),
  "Search, a word in one session": ({ client }) => client.library.search("ticket777x"),
  "Search, a word in every session": ({ client }) => client.library.search("timeout"),
  "Search, two words, one unfinished": ({ client }) => client.library.search("retry ti"),
  "Search, one letter": ({ client }) => client.library.search("t"),
  "Search, the start of another word in each session": ({ client }) =>
    client.library.search("ticket"),
};

/** The list and the search of two servers, whose every session is a real object with a prompt and an answer. */
export function library() {
  return using(
    SIZES.map((size) => () => filled(size)),
    async (...stacks) => {
      const rows = [];
      for (const [name, call] of Object.entries(CALLS)) {
        for (const stack of stacks)
          if ((await call(stack)).items.length === 0)
            throw new Error(`${name}: nothing was found.`);
        const results = await alternating(100, stacks, async (stack) => {
          await sleep(1000 / REQUESTS_PER_SECOND);
          return timed(() => call(stack));
        });
        const [few, many] = results.map(median);
        rows.push([name, few, many, times(many / few)]);
      }
      printTable(["ms", "1,000 sessions", "10,000 sessions", "Ratio"], rows);
    },
  );
}

async function filled(size) {
  const stack = await Stack.start();
  try {
    const first = await stack.session();
    await first.turn(`Why does the upload fail?\n${script({ say: ANSWER })}`);
    await stack.client.close(first.id);
    let made = 1;
    const forkMore = async () => {
      while (made < size) {
        made += 1;
        await stack.client.library.fork(first.id, {
          harness: "demo",
          title: `Look into ticket${made}x`,
        });
      }
    };
    await Promise.all(Array.from({ length: 4 }, forkMore));
    // Both servers begin with the operator alone in memory.
    await sleep(2000);
    await stack.killServer();
    await stack.startServer();
    return stack;
  } catch (error) {
    await stack.stop();
    throw error;
  }
}

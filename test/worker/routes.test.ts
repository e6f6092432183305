import { expect, test } from "vitest";
import { ALL_GRANTS } from "../../shared/grants.ts";
import { mintToken } from "../../shared/tokens.ts";
import { call, operatorObject, sessionObject, sql, tokenWith } from "./support/api.ts";
import { Machine } from "./support/machine.ts";
import { invite } from "./support/people.ts";
import { documentedRoutes, visit } from "./support/routes.ts";

const tablesOf = (stub) => sql(stub, "SELECT name FROM sqlite_master WHERE name NOT LIKE '%cf%'");

test("every route admits the credential that it states, and no other", async () => {
  const machine = await Machine.start();
  const { session, keeper } = await machine.working();
  const machineTokens = {
    runner_token: machine.token,
    keeper_token: keeper.token,
    mcp_token: keeper.setup.mcp_token,
  };
  const person = await tokenWith(ALL_GRANTS);
  const [other, shared] = [await machine.session(), []];
  const { token: share } = await session.ok("POST", "/shares");
  const before = await session.events();

  for (const route of await documentedRoutes()) {
    const { access, name } = route;
    expect(["public", "signed_in", ...ALL_GRANTS, ...Object.keys(machineTokens)], name).toContain(
      access,
    );
    if (access === "public") continue;
    const wrong = Object.entries(machineTokens).flatMap(([kind, token]) =>
      kind === access ? [] : token,
    );
    for (const token of [
      null,
      "guessed",
      ...wrong,
      ...(access in machineTokens ? [person, share] : []),
    ]) {
      const answer = await visit(route, { id: session.id, token });
      expect([answer.status, answer.body?.error_type], name).toEqual([401, "Unauthenticated"]);
    }
    if (access in machineTokens) continue;
    const asGuest = (id) => visit(route, { id, token: share }).then(({ status }) => status);
    expect(await asGuest(other.id), name).toBe(403);
    expect([401, 403].includes(await asGuest(session.id)), name).toBe(!route.shared);
    if (route.shared) shared.push(name);
    if (!ALL_GRANTS.includes(access)) continue;
    const lacking = await visit(route, {
      id: session.id,
      token: await tokenWith(ALL_GRANTS.filter((it) => it !== access)),
    });
    expect([lacking.status, lacking.body?.message], name).toEqual([
      403,
      expect.stringContaining(`"${access}"`),
    ]);
    const holding = await visit(route, {
      id: crypto.randomUUID(),
      token: await tokenWith([access]),
    });
    // Signing another person in is for the owner's own secret, whatever a token's grants.
    expect([401, 403].includes(holding.status), name).toBe(name.endsWith("/invitations"));
  }
  const one = "get /assistant/sessions/{id}";
  expect(new Set(shared)).toEqual(
    new Set([one, `${one}/events`, `${one}/blobs/{blob_id}`, `${one}/attachments/{attachment_id}`]),
  );
  expect(await session.events()).toEqual(before);
});

test("another operator's session answers exactly as an absent one, and probing stores nothing", async () => {
  const { session } = await (await Machine.start()).working();
  const { token, id: subject } = await invite(ALL_GRANTS);
  const absent = crypto.randomUUID();
  const before = await session.events();

  const routes = (await documentedRoutes()).filter(({ path }) => path.includes("/sessions/{id}"));
  expect(routes.length).toBeGreaterThan(10);
  for (const route of routes) {
    const [theirs, nobodys] = [
      await visit(route, { id: session.id, token }),
      await visit(route, { id: absent, token }),
    ];
    expect([theirs.status, theirs.body], route.name).toEqual([404, nobodys.body]);
  }
  expect((await call("GET", "/sessions", undefined, { token })).body.items).toEqual([]);
  expect(await session.events()).toEqual(before);
  for (const id of [session.id, absent])
    expect(await tablesOf(sessionObject(id, subject))).toEqual([]);
  expect(await tablesOf(sessionObject(session.id))).not.toEqual([]);
});

test("a made-up token stores nothing under the subject it names", async () => {
  const claims = { subject: "made-up", runner: crypto.randomUUID(), session: crypto.randomUUID() };
  for (const route of await documentedRoutes()) {
    for (const kind of ["user", "runner", "keeper", "mcp"]) {
      const { status } = await visit(route, { id: claims.session, token: mintToken(kind, claims) });
      if (route.access !== "public") expect(status, route.name).toBe(401);
    }
  }
  expect(await tablesOf(operatorObject("made-up"))).toEqual([]);
  expect(await tablesOf(sessionObject(claims.session, "made-up"))).toEqual([]);
});

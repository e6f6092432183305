import { execFileSync } from "node:child_process";
import { createECDH, createPublicKey, randomBytes, verify } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import ece from "http_ece";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Client } from "../../../runner/node-client.ts";
import { eventually } from "../../support/eventually.ts";
import { Follower, script } from "../../support/follower.ts";
import { Stack } from "../../support/stack.ts";

const stack = new Stack();
const privateKey = createECDH("prime256v1");
const keys = {
  p256dh: privateKey.generateKeys().toString("base64url"),
  auth: randomBytes(16).toString("base64url"),
};
let pushes = [];

const [keyFile, certFile] = ["key.pem", "cert.pem"].map((name) => join(stack.root, name));
const selfSigned =
  "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost";
execFileSync("openssl", [...selfSigned.split(" "), "-keyout", keyFile, "-out", certFile], {
  stdio: "ignore",
});
const tls = { key: readFileSync(keyFile), cert: readFileSync(certFile) };

/** A push service. It decrypts with another implementation than the server's, as a browser would. */
const service = createServer(tls, async (request, response) => {
  const plain = ece.decrypt(await buffer(request), {
    version: "aes128gcm",
    privateKey,
    authSecret: keys.auth,
  });
  pushes.push({ device: request.url, headers: request.headers, ...JSON.parse(plain) });
  response.writeHead(request.url === "/gone" ? 410 : 201).end();
});
const origin = () => `https://localhost:${service.address().port}`;
const subscribe = (device, client = stack.client) =>
  client.access.subscribePush({ endpoint: origin() + device, keys });
const kindsOn = (device) => pushes.filter((push) => push.device === device).map(({ kind }) => kind);
const reaches = (count) => eventually(() => kindsOn("/phone").length >= count);

beforeAll(async () => {
  await once(service.listen(0, "127.0.0.1"), "listening");
  Object.assign(stack.env, { LONGLINE_PUSH_TO_LOOPBACK: "1", SSL_CERT_FILE: certFile });
  stack.configure();
  await stack.startServer();
  await stack.startRunner();
  await subscribe("/phone");
});
beforeEach(() => {
  pushes = [];
});
afterAll(async () => {
  await stack.stop();
  service.close();
});

test("an approval, a turn's end and a failure each reach the device, encrypted and signed", async () => {
  const session = await stack.session({ title: "Mend the nets" });
  await session.send(script({ ask: {} }));
  await reaches(1);
  await stack.client.answer(
    session.id,
    (await session.sees("permission_asked")).permission_id,
    "once",
  );
  await reaches(2);
  await session.turn(script({ fail: { code: -32603, message: "No" } }));
  await reaches(3);
  expect(pushes).toMatchObject(
    ["approval", "completed", "failed"].map((kind) => ({
      kind,
      session_id: session.id,
      title: "Mend the nets",
    })),
  );

  const { public_key } = await stack.client.access.pushKey();
  const [, signed, signature, key] = /^vapid t=(\S+)\.([\w-]+), k=(\S+)$/.exec(
    pushes[0].headers.authorization,
  );
  const point = Buffer.from(public_key, "base64url");
  const jwk = {
    kty: "EC",
    crv: "P-256",
    x: point.toString("base64url", 1, 33),
    y: point.toString("base64url", 33),
  };
  const verifier = { key: createPublicKey({ key: jwk, format: "jwk" }), dsaEncoding: "ieee-p1363" };
  expect([
    key,
    verify("sha256", Buffer.from(signed), verifier, Buffer.from(signature, "base64url")),
  ]).toEqual([public_key, true]);
  expect(JSON.parse(Buffer.from(signed.split(".")[1], "base64url")).aud).toBe(origin());
});

test("nothing is sent for a session that is being looked at, unless only by a guest", async () => {
  const { id } = await stack.session();
  const { token } = await stack.client.access.createShare(id);
  const guest = new Client({ url: stack.url, token, direct: true }).subscribe(id, {
    looking: true,
    onEvents: () => undefined,
  });
  const session = stack.follow(id, { looking: true });
  await session.until(() => session.presence.length > 0);
  await session.turn("seen");
  await eventually(async () => (await stack.client.list()).items[0].turns_ended === 1);
  session.subscription.setLooking(false);
  await session.turn(script({ fail: { code: -32603, message: "Unseen" } }));
  await reaches(1);
  guest.close();
  expect(kindsOn("/phone")).toEqual(["failed"]);
});

test.for([
  [["read"], ["approval", "completed", "failed"]],
  [
    ["read", "drive"],
    ["approval", "failed"],
  ],
])("somebody looking with %j silences only what they can act on", async ([grants, sent]) => {
  const session = await stack.session();
  const { token } = await stack.client.access.createToken({ name: "viewer", grants });
  const client = new Client({ url: stack.url, token, direct: true });
  const viewer = new Follower(client, session.id, { looking: true });
  await viewer.until(() => viewer.presence.length > 0);
  await session.send(script({ ask: {} }));
  const { permission_id } = await session.sees("permission_asked");
  await stack.client.update(session.id, { title: "The list has heard of the request" });
  await stack.client.answer(session.id, permission_id, "once");
  await eventually(async () => (await stack.client.list()).items[0].turns_ended === 1);
  viewer.subscription.close();
  await session.turn(script({ fail: { code: -32603, message: "Unseen" } }));
  await eventually(() => kindsOn("/phone").includes("failed"));
  expect(kindsOn("/phone")).toEqual(sent);
});

test("a subscription that is reported gone, or whose credential is revoked, is removed", async () => {
  const { id, token } = await stack.client.access.createToken({ name: "tablet", grants: ["read"] });
  await subscribe("/gone");
  await subscribe("/tablet", new Client({ url: stack.url, token, direct: true }));
  const session = await stack.session();
  await session.turn("one");
  await eventually(() => pushes.length === 3);
  await stack.client.access.revokeToken(id);
  for (const count of [2, 3]) {
    await session.turn("again");
    await reaches(count);
  }
  expect([kindsOn("/gone"), kindsOn("/tablet")]).toEqual([["completed"], ["completed"]]);
});

test("replacing the owner's secret stops the notices that the old one asked for", async () => {
  await stack.killServer();
  const token = "another-secret";
  await stack
    .cli(["serve", "--port", new URL(stack.url).port, "--data", stack.data], {
      env: { LONGLINE_OWNER_TOKEN: token },
    })
    .prints(/serving/);
  stack.client = new Client({ url: stack.url, token, direct: true });
  await subscribe("/new");
  const session = await stack.session();
  for (const count of [1, 2]) {
    await session.turn("again");
    await eventually(() => kindsOn("/new").length === count);
  }
  expect(kindsOn("/phone")).toEqual([]);
});

import { expect, test } from "vitest";
import { call, expectRefusal, ok, operatorObject, sql } from "./support/api.ts";
import { invite, newToken, redeem } from "./support/people.ts";

const firstInvitation = () => ok("POST", "/operators", { name: "Guest", grants: ["read"] });
const inviteAgain = ({ id }) => ok("POST", `/operators/${id}/invitations`);
const pending = async () =>
  (await ok("GET", "/operators")).items.map((it) => it.invitation_expires_at);

test("a new invitation withdraws the unused ones, and nothing that the person holds", async () => {
  const person = await invite(["read"]);
  const own = await ok("POST", "/sign-in/codes", undefined, person);
  const earlier = await inviteAgain(person);
  const atOnce = await Promise.all([inviteAgain(person), inviteAgain(person)]);

  expectRefusal(await redeem(earlier.code), 401, "Unauthenticated");
  const answers = await Promise.all(atOnce.map(({ code }) => redeem(code)));
  expect(answers.map(({ status }) => status).sort()).toEqual([204, 401]);
  expect((await redeem(own.code)).status).toBe(204);
  expect((await call("GET", "", undefined, person)).status).toBe(200);
});

test("the list of people shows an invitation until it is used", async () => {
  const { operator, code, expires_at } = await firstInvitation();
  expect(await pending()).toEqual([expires_at]);
  await redeem(code);
  expect(await pending()).toEqual([null]);
  const again = await inviteAgain(operator);
  expect(await pending()).toEqual([again.expires_at]);
});

test("an invitation that an earlier version made is listed too", async () => {
  const { expires_at } = await firstInvitation();
  await sql(operatorObject(), "DELETE FROM facts WHERE key GLOB 'invited_until/*'");
  expect([await pending(), await pending()]).toEqual([[expires_at], [expires_at]]);
});

test("an invitation that arrives after its person was revoked does not bring them back", async () => {
  const { operator } = await firstInvitation();
  // The first half of a revocation: the person is still in the list.
  await operatorObject(operator.id).invoke("access.dismiss", []);
  expectRefusal(await call("POST", `/operators/${operator.id}/invitations`), 404, "NotFound");
  await ok("DELETE", `/operators/${operator.id}`);
});

test("to revoke a person, the caller must hold every grant that they hold", async () => {
  const [strong, equal] = [await invite(["read", "admin"]), await invite(["admin"])];
  const admin = await newToken(["admin"]);
  const revoke = ({ id }) => call("DELETE", `/operators/${id}`, undefined, admin);
  expectRefusal(await revoke(strong), 403, "Forbidden", '"read"');
  expect((await call("GET", "", undefined, strong)).status).toBe(200);
  expect((await revoke(equal)).status).toBe(204);
});

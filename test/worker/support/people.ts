import { call, ok } from "./api.ts";

/** The credential in the cookie that a code is traded for. It works as a bearer token too. */
export async function redeem(code) {
  const answer = await call("POST", "/sign-in", { code }, { token: null });
  return { ...answer, token: /=([^;]+)/.exec(answer.headers.get("set-cookie") ?? "")?.[1] };
}

/** An invited person who has signed in. It can be passed as a request's options. */
export async function invite(grants, by = {}) {
  const { operator, code } = await ok("POST", "/operators", { name: "Guest", grants }, by);
  return { id: operator.id, token: (await redeem(code)).token };
}

export function newToken(grants, by = {}, more = {}) {
  return ok("POST", "/tokens", { name: "script", grants, ...more }, by);
}

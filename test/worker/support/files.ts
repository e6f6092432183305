import { expect } from "vitest";
import { ORIGIN, OWNER, send } from "./api.ts";

const authorization = `Bearer ${OWNER}`;

/** Posts bytes under /assistant, and returns the JSON answer. */
export async function post(path, body, headers = {}) {
  const response = await send(`${ORIGIN}/assistant${path}`, {
    method: "POST",
    body,
    headers: { authorization, ...headers },
  });
  return { status: response.status, body: await response.json() };
}

export async function attach(session, name, body, type?) {
  const answer = await post(
    `${session.path}/attachments?${new URLSearchParams({ name })}`,
    body,
    type && { "content-type": type },
  );
  expect(answer.status, JSON.stringify(answer.body)).toBe(201);
  return answer.body;
}

export async function get(path, token = OWNER) {
  const response = await send(`${ORIGIN}/assistant${path}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  const bytes = new Uint8Array(await response.arrayBuffer());
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return { status: response.status, headers: Object.fromEntries(response.headers), bytes, text };
}

/** Bytes that do not compress, and that are the same in every run. */
export function noise(length) {
  let state = 1;
  const words = new Uint32Array(Math.ceil(length / 4));
  for (let at = 0; at < words.length; at += 1) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[at] = state;
  }
  return new Uint8Array(words.buffer, 0, length);
}

export const sha = async (bytes) =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).join();

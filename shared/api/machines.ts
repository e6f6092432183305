import { z } from "zod";
import { Directory, EnrolRunner, RenameRunner, RunnerCredential } from "../schema/descriptor.ts";
import { Path } from "../schema/primitives.ts";
import { ConnectionIds, RunnerReport } from "../schema/runner-report.ts";
import type { MachineMethods, Routes } from "./route.ts";
import { PathOrNull, queryInt } from "./route.ts";

const LinkQuery = z.object({ protocol: queryInt(0).optional() });

export const MACHINE_ROUTES = {
  "POST /runners": {
    id: "enrolRunner",
    summary: "Get a token that can act as one runner and nothing else",
    access: "settings",
    body: EnrolRunner,
    status: 201,
    answer: RunnerCredential,
    takesKey: true,
  },
  "PATCH /runners/{id}": {
    id: "renameRunner",
    summary: "Rename a machine",
    access: "settings",
    body: RenameRunner,
    status: 204,
  },
  "DELETE /runners/{id}": {
    id: "revokeRunner",
    summary: "Revoke a machine: its socket closes, its agents are fenced and its sessions end",
    access: "settings",
    status: 204,
  },
  "GET /runners/{id}/directories": {
    id: "browse",
    summary: "The directories in one of a runner's, within its roots",
    access: "drive",
    query: z.object({ path: PathOrNull }),
    answer: Directory,
    machine: { method: "browse", of: "runner", deadlineMs: 10_000 },
  },
  "GET /link/runner": {
    id: "linkRunner",
    summary: "A runner's control socket",
    access: "runner_token",
    query: LinkQuery.extend(ConnectionIds.shape),
    status: 101,
  },
  "GET /link/keeper": {
    id: "linkKeeper",
    summary: "A keeper's socket to its session",
    access: "keeper_token",
    query: LinkQuery,
    status: 101,
  },
} as const satisfies Routes;

export const MACHINE_METHODS = {
  report: { input: z.object({}), answer: RunnerReport, deadlineMs: 5000 },
  workdir: {
    input: z.object({ path: Path.nullable() }),
    answer: z.object({ path: Path }),
    deadlineMs: 5000,
  },
} as const satisfies MachineMethods;

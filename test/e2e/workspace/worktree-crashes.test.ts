import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { describeMachine } from "../../../cli/hosting/local-runner.ts";
import { Worktrees } from "../../../runner/workspace/worktrees.ts";
import { eventually } from "../../support/eventually.ts";
import { HeldGit } from "../../support/held-git.ts";
import { Repository } from "../../support/repository.ts";
import { Stack } from "../../support/stack.ts";

let [stack, git, repo, env] = [];

beforeEach(() => {
  stack = new Stack();
  stack.configure();
  git = new HeldGit(stack.folder("bin"));
  env = { PATH: `${git.folder}:${stack.env.PATH}` };
  repo = Repository.create(stack.workspace, { a: "1\n", ".gitattributes": "a filter=slow\n" });
});
afterEach(async () => {
  git.release();
  vi.unstubAllEnvs();
  await stack.stop();
});

const listed = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

function expectNothingLeft() {
  expect({
    files: listed(stack.paths.worktrees),
    entries: listed(repo.at(".git/worktrees")),
    refs: listed(repo.at(".git/refs/heads")),
  }).toEqual({ files: [], entries: [], refs: ["main"] });
}

describe("after a reboot", () => {
  let runner;
  const create = (body) => stack.client.create({ harness: "scripted", ...body });
  const createInWorktree = () => create({ workdir: repo.path, worktree: { branch: "work" } });
  const worktrees = async () => (await stack.client.workspace.worktrees(runner)).items;

  async function boot() {
    await stack.startServer();
    await stack.startRunner({ env });
    [{ id: runner }] = (await stack.client.describe()).runners;
  }

  /** `during` is a call under way. It has failed before the server is back, so it is not sent again. */
  async function reboot(during, meanwhile = () => undefined) {
    await stack.powerOff();
    await expect(during).resolves.toBeInstanceOf(Error);
    git.release();
    meanwhile();
    await boot();
  }

  /** Makes a checkout wait, half done, in one of the person's own filters. */
  function holdInFilter() {
    const config = `[filter "slow"]\nsmudge = "touch ~/filtering; sleep 600"\n`;
    writeFileSync(join(stack.home, ".gitconfig"), config);
    return eventually(() => existsSync(join(stack.home, "filtering")));
  }

  beforeEach(boot);

  test("a record that was cut short as it was written is removed", async () => {
    await stack.powerOff();
    mkdirSync(stack.paths.worktrees, { recursive: true });
    writeFileSync(join(stack.paths.worktrees, `.longline-${crypto.randomUUID()}`), '{"ver');
    await boot();
    expectNothingLeft();
  });

  test.each([
    ["before its branch is made", () => git.hold("before", "branch --no-track")],
    ["once its branch is made", () => git.hold("after", "branch --no-track")],
    ["in the middle of its checkout", holdInFilter],
    ["once it is checked out", () => git.hold("after", "worktree add")],
  ])("a worktree cut short %s leaves nothing, and can be made again", async (_, hold) => {
    const held = hold();
    const creating = createInWorktree().catch((error) => error);
    await held;
    await reboot(creating, () => {
      rmSync(join(stack.home, ".gitconfig"), { force: true });
      // What git leaves when it is killed at moments that no test can hold it at.
      writeFileSync(repo.at(".git/refs/heads/work.lock"), "");
      mkdirSync(repo.at(".git/worktrees/unnamed"), { recursive: true });
    });
    expect(await worktrees()).toEqual([]);
    expectNothingLeft();
    expect(new Repository((await createInWorktree()).workdir).read("a")).toBe("1\n");
  });

  test("a branch that somebody has committed to since the crash is kept", async () => {
    const held = git.hold("after", "branch --no-track");
    const creating = createInWorktree().catch((error) => error);
    await held;
    await reboot(creating, () => {
      repo.git("switch", "work");
      repo.commit({ b: "theirs" }).git("switch", "main");
    });
    expect([await worktrees(), repo.branches()]).toEqual([[], ["main", "work"]]);
  });

  test.each(["before", "after"])(
    "a removal cut short %s its branch goes is finished",
    async (when) => {
      const { session_id, worktree } = await createInWorktree();
      await stack.client.delete(session_id, { worktree: "keep" });
      const held = git.hold(when, "branch -D");
      const removing = stack.client.workspace.removeWorktree(runner, worktree.id).catch((it) => it);
      await held;
      await reboot(removing);
      expect(await worktrees()).toEqual([]);
      expectNothingLeft();
    },
  );

  test("a checkout that version 0.1.0 left half made takes no session, and can be discarded", async () => {
    const { session_id, worktree } = await createInWorktree();
    await stack.client.delete(session_id, { worktree: "keep" });
    const entry = repo.at(`.git/worktrees/${listed(repo.at(".git/worktrees"))[0]}`);
    writeFileSync(join(entry, "locked"), "initializing\n");
    for (const file of [join(entry, "index"), join(worktree.path, "a")]) rmSync(file);

    await expect(create({ workdir: worktree.path })).rejects.toThrow("not been fully checked out");
    await stack.client.workspace.removeWorktree(runner, worktree.id, { discard: true });
    expectNothingLeft();
  });
});

describe("calls that overlap", () => {
  let [machine, worktrees, request] = [];

  beforeEach(() => {
    vi.stubEnv("PATH", env.PATH);
    vi.stubEnv("HOME", stack.home);
    machine = describeMachine({ data: stack.data, config: stack.configFile, root: [repo.path] });
    worktrees = new Worktrees(machine);
    request = { id: crypto.randomUUID(), workdir: repo.path, branch: "work" };
  });

  test("adding the same id again gives the same worktree, and no other", async () => {
    const [first, second] = await Promise.all([worktrees.add(request), worktrees.add(request)]);
    expect([second, await new Worktrees(machine).add(request)]).toEqual([first, first]);
    await expect(worktrees.add({ ...request, branch: "other" })).rejects.toThrow("is taken");
    expect(repo.branches()).toEqual(["main", "work"]);
  });

  test("removing one that is still being added waits for it, and an unknown one is not found", async () => {
    const held = git.hold("before", "rev-parse --show-toplevel");
    const adding = worktrees.add(request);
    await held;
    const removing = worktrees.remove(request.id, true);
    git.release();
    await Promise.all([adding, removing]);
    expectNothingLeft();
    await expect(worktrees.remove(request.id, true)).rejects.toMatchObject({ type: "NotFound" });
  });

  test("one that is being removed is given to nobody, until the removal is refused", async () => {
    const { workdir } = await worktrees.add(request);
    new Repository(workdir).write({ b: "unsaved" });
    const held = git.hold("before", "rev-list --count");
    const removing = worktrees.remove(request.id, false).catch((error) => error);
    await held;
    expect(() => machine.roots.resolve(workdir)).toThrow("is being removed");
    git.release();
    expect((await removing).message).toContain("1 uncommitted file");
    expect(machine.roots.resolve(workdir)).toBe(workdir);
  });

  test("one that somebody has locked stays, even when it is discarded", async () => {
    const { workdir } = await worktrees.add(request);
    repo.git("worktree", "lock", workdir);
    await expect(worktrees.remove(request.id, true)).rejects.toThrow("is locked");
    expect(new Repository(machine.roots.resolve(workdir)).read("a")).toBe("1\n");
  });
});

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  ...{ GIT_AUTHOR_NAME: "Test", GIT_AUTHOR_EMAIL: "test@example.com" },
  ...{ GIT_COMMITTER_NAME: "Test", GIT_COMMITTER_EMAIL: "test@example.com" },
};

/** A directory that a test writes files in and runs real git in, with none of the caller's config. */
export class Repository {
  readonly path;

  constructor(path) {
    this.path = path;
    mkdirSync(path, { recursive: true });
  }

  /** A new repository in a directory of its own below `parent`, with these files committed. */
  static create(parent, files, name = crypto.randomUUID().slice(0, 8)) {
    const repository = new Repository(join(parent, name));
    repository.git("init", "--initial-branch=main");
    return files ? repository.commit(files) : repository;
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.path, env: ENV, encoding: "utf8", stdio: "pipe" });
  }

  at(path) {
    return join(this.path, path);
  }

  read(path, encoding = "utf8") {
    return readFileSync(this.at(path), encoding);
  }

  write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(this.at(path)), { recursive: true });
      writeFileSync(this.at(path), content);
    }
    return this;
  }

  commit(files = {}) {
    this.write(files).git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", "Work");
    return this;
  }

  branches() {
    return this.git("branch", "--format=%(refname:short)").trim().split("\n");
  }
}

/** Names that are a flag, a command or a pattern to any program that takes them for more than text. */
export const AWKWARD_NAMES = [
  "-",
  "--output=ran",
  "$(touch ran)",
  "`touch ran`; touch ran",
  ":(top)x",
  "*",
  'it\'s "é" \\ &.txt',
  "two\nlines\t.txt",
];

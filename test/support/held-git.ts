import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { eventually } from "./eventually.ts";

/** A `git` for the PATH that is the real one, but can be made to wait before or after one command. */
export class HeldGit {
  readonly folder;

  constructor(folder) {
    this.folder = folder;
    const script = `#!/bin/sh
here=$(dirname "$0")
pause() {
  [ -e "$here/$1" ] && case "$command" in *"$(cat "$here/$1")"*)
    : > "$here/waiting"
    while [ -e "$here/$1" ]; do sleep 0.02; done
  esac
}
command="$*"
pause before
'${which.sync("git")}' "$@"
code=$?
pause after
exit $code
`;
    writeFileSync(join(folder, "git"), script, { mode: 0o755 });
  }

  /** `when` is "before" or "after". Resolves once a command with these words is waiting. */
  hold(when, words) {
    writeFileSync(join(this.folder, when), words);
    return eventually(() => existsSync(join(this.folder, "waiting")));
  }

  release() {
    for (const name of ["before", "after", "waiting"])
      rmSync(join(this.folder, name), { force: true });
  }
}

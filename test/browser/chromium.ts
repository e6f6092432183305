import which from "which";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];

/** The headless shell makes no window for each tab, and so is much quicker. `whole` needs a browser. */
export function launchOptions({ whole = false } = {}) {
  const names = whole ? BROWSERS : ["chromium-headless-shell", ...BROWSERS];
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error(`None of ${names.join(", ")} is on the PATH.`);
  return { executablePath, args: ["--disable-gpu", "--disable-quic"] };
}

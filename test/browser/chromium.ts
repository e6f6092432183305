import which from "which";

export function launchOptions() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error(`None of ${names.join(", ")} is on the PATH.`);
  return { executablePath, args: ["--disable-gpu", "--disable-quic"] };
}

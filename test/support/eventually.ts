/** Waits until `check` gives something truthy, and returns that. The deadline only ends a failing test. */
export async function eventually(check, describe = () => String(check), deadlineMs = 45_000) {
  const deadline = Date.now() + deadlineMs;
  for (;;) {
    const found = await check();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Never saw ${describe()}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

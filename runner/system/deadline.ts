/** What `work` gives, or after `ms` an error with this message. The work itself is not stopped. */
export async function within<Value>(
  ms: number,
  work: Promise<Value>,
  late: string,
): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(late)), ms);
  });
  try {
    return await Promise.race([work, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

/** Opens the device's picker, or with `capture` its camera. Empty if the person cancels. */
export function chooseFiles(attributes: Record<string, string> = {}): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  document.body.append(input);
  return new Promise((resolve) => {
    function finish(): void {
      input.remove();
      resolve([...(input.files ?? [])]);
    }
    input.addEventListener("change", finish);
    input.addEventListener("cancel", finish);
    input.click();
  });
}

export async function chooseZip(): Promise<File | undefined> {
  return (await chooseFiles({ accept: ".zip,application/zip" }))[0];
}

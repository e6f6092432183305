/** Has the browser save what is at an address. Without a name, the server's is used. */
export function download(href: string, name = ""): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** The bundler gives a file's text for an import that ends so. */
declare module "*?raw" {
  const text: string;
  export default text;
}

/** The addon's own types are the browser's, and would bring the DOM's into all the Node code. */
declare module "@xterm/addon-serialize/lib/addon-serialize.mjs" {
  export class SerializeAddon {
    activate(terminal: unknown): void;
    dispose(): void;
    serialize(options: { scrollback: number }): string;
  }
}

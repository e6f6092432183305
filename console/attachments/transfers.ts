import { useEffect, useState } from "react";
import type { Uploads } from "../session/uploads.ts";
import { attempt } from "../ui/toasts.tsx";

/** Office programs copy a picture along with text, so files are ignored when there is rich text. */
export function pastedFiles(clipboard: DataTransfer): File[] {
  const richText = clipboard.types.includes("text/html") && clipboard.getData("text/plain") !== "";
  return richText ? [] : [...clipboard.files];
}

function droppedFiles({ items, files }: DataTransfer): File[] {
  const folder = [...items].map((item) => item.webkitGetAsEntry()).find((it) => it?.isDirectory);
  if (folder) throw new Error(`${folder.name} is a folder. Attach its files, or an archive of it.`);
  return [...files];
}

/** Attaches files that are dropped anywhere on the page. True while some are held over it. */
export function useDrop(uploads: Uploads): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    function onDrag(event: DragEvent): void {
      const { type, dataTransfer, defaultPrevented, relatedTarget } = event;
      if (!dataTransfer?.types.includes("Files")) return;
      setOver(type === "dragover" || (type === "dragleave" && relatedTarget !== null));
      event.preventDefault();
      // The document editor may have handled the drop already.
      if (type === "drop" && !defaultPrevented) {
        attempt(() => uploads.add(droppedFiles(dataTransfer)));
      }
    }
    const mounted = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, onDrag, { signal: mounted.signal });
    }
    return () => mounted.abort();
  }, [uploads]);
  return over;
}

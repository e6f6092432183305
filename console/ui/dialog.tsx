import "./dialog.css";
import { type ReactNode, useLayoutEffect, useRef } from "react";

interface DialogProps {
  label: string;
  className?: string;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is mounted. The platform traps the focus, and gives it back. */
export function Dialog({ label, className = "", onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      aria-label={label}
      onCancel={onClose}
      onPointerDown={({ target }) => target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

import "./dialog.css";
import { type ReactNode, useLayoutEffect, useRef } from "react";

/** A press outside that comes this soon is the second half of the double tap that opened it. */
const DOUBLE_TAP_MS = 500;

interface DialogProps {
  label: string;
  className?: string;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is mounted. The platform traps the focus, and gives it back. */
export function Dialog({ label, className = "", onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const openedAt = useRef(0);
  useLayoutEffect(() => {
    openedAt.current = performance.now();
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
      onPointerDown={({ target, timeStamp }) =>
        target === ref.current && timeStamp - openedAt.current > DOUBLE_TAP_MS && onClose()
      }
    >
      {children}
    </dialog>
  );
}

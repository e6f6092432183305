import "./menu.css";
import {
  autoUpdate,
  computePosition,
  flip,
  offset,
  type Placement,
  shift,
  size,
} from "@floating-ui/dom";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

const GAP_PX = 6;
const EDGE = { padding: 8 };

interface MenuPopoverProps {
  label: string;
  placement: Placement;
  /** Draws the button that opens it, which must take these props. */
  trigger(props: ComponentProps<"button">): ReactNode;
  /** Buttons with a menu role. Pressing one closes the menu. */
  children: ReactNode;
}

/** The platform's popover, which opens, dismisses and returns the focus by itself, as a menu. */
export function MenuPopover({ label, placement, trigger, children }: MenuPopoverProps): ReactNode {
  const id = useId();
  const buttonRef = useRef<HTMLButtonElement>(null);
  const menuRef = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    const [button, menu] = [buttonRef.current, menuRef.current];
    if (!open || !button || !menu) return undefined;
    const items = itemsOf(menu);
    (items.find((item) => item.ariaChecked === "true") ?? items[0])?.focus();
    return autoUpdate(button, menu, () => void place(button, menu, placement));
  }, [open, placement]);

  function close(): void {
    menuRef.current?.hidePopover();
    buttonRef.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (event.key === "Tab") close();
    const items = itemsOf(event.currentTarget);
    const at = items.findIndex((item) => item.matches(":focus"));
    const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[
      event.key
    ];
    if (next === undefined) return;
    event.preventDefault();
    items.at(next)?.focus();
  }

  return (
    <>
      {trigger({
        ref: buttonRef,
        popoverTarget: id,
        "aria-haspopup": "menu",
        "aria-expanded": open,
      })}
      <div
        ref={menuRef}
        id={id}
        className="popup menu"
        popover="auto"
        role="menu"
        aria-label={label}
        onToggle={({ newState }) => setOpen(newState === "open")}
        onKeyDown={onKeyDown}
        onClick={close}
      >
        {open && children}
      </div>
    </>
  );
}

function itemsOf(menu: HTMLElement): HTMLButtonElement[] {
  return [...menu.querySelectorAll("button")];
}

async function place(button: HTMLElement, menu: HTMLElement, placement: Placement): Promise<void> {
  const fit = size({
    ...EDGE,
    apply: ({ availableHeight }) => menu.style.setProperty("max-height", `${availableHeight}px`),
  });
  const middleware = [offset(GAP_PX), flip(EDGE), shift(EDGE), fit];
  const { x, y } = await computePosition(button, menu, {
    placement,
    strategy: "fixed",
    middleware,
  });
  menu.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}

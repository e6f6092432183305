import { useMemo } from "react";
import { useStore } from "zustand";
import { type BufferState, bufferState } from "../session/buffer-state.ts";
import { useScope, useSession } from "../session/session-scope.ts";

export function useBuffer(): BufferState {
  const shared = useSession((view) => view.shared);
  const { copy } = useStore(useScope().buffer.local);
  return useMemo(() => bufferState(shared, copy), [shared, copy]);
}

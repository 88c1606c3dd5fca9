import { useDeferredValue, type ReactNode } from 'react';

/** Mounts `children` after its parent, in a render that React splits into short tasks. */
export function DeferredMount({ children }: { children: ReactNode }) {
  return useDeferredValue(true, false) && children;
}

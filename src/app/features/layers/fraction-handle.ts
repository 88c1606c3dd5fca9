import type { ComponentProps } from 'react';
import { clamp } from '../../../core/math';

const KEY_STEP = 0.02;

/** Makes an element a slider that is dragged, or moved by arrow keys, across its parent's width. */
export function createFractionHandle(
  label: string,
  fraction: number,
  onMove: (fraction: number) => void,
): ComponentProps<'div'> {
  const clamped = clamp(fraction, 0, 1);
  return {
    role: 'slider',
    tabIndex: 0,
    'aria-label': label,
    'aria-valuenow': Math.round(100 * clamped),
    style: { left: `${100 * clamped}%` },
    onPointerDown: ({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId),
    onPointerMove({ currentTarget, pointerId, clientX }) {
      const track = currentTarget.parentElement?.getBoundingClientRect();
      if (!track || !currentTarget.hasPointerCapture(pointerId)) return;
      onMove(clamp((clientX - track.left) / track.width, 0, 1));
    },
    onKeyDown(event) {
      const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      onMove(clamp(clamped + direction * KEY_STEP, 0, 1));
    },
  };
}

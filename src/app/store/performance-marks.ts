export type MarkName =
  | 'files-given'
  | 'files-opened'
  | 'first-picture'
  | 'run-start'
  | 'first-results'
  | 'first-results-painted'
  | 'run-done'
  | 'cancel-asked'
  | 'cancel-done';

/** Notes a moment on the performance timeline, where a benchmark or a profile reads it. */
export function mark(name: MarkName): void {
  performance.mark(`driftscope:${name}`);
}

/** Records a measure from `start` to the next paint, which precedes a task queued from a frame. */
export function measureUntilPaint(name: string, start: number): void {
  globalThis.requestAnimationFrame?.(() => setTimeout(() => performance.measure(name, { start })));
}

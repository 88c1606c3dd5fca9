import { formatCount } from '../core/format';
import type { Progress } from '../engine/request';

const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 10_000;

/** Reports on standard error: one line rewritten on a terminal, one every `LOG_INTERVAL_MS` in a log. */
export function createProgressReporter(noun = 'windows'): (progress: Progress) => void {
  const { stderr } = process;
  const startTime = performance.now();
  let lastReportTime = -Infinity;
  return ({ done, total }) => {
    const now = performance.now();
    const isComplete = done === total;
    if (
      !isComplete &&
      now - lastReportTime < (stderr.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)
    )
      return;
    lastReportTime = now;
    const secondsLeft = Math.ceil((((now - startTime) / done) * (total - done)) / 1000);
    const line =
      `${Math.floor((100 * done) / total)}%: ${formatCount(done)} of ` +
      `${formatCount(total)} ${noun}${isComplete || done === 0 ? '' : `, ${secondsLeft} s left`}`;
    stderr.write(stderr.isTTY ? `\r${line}\x1b[K${isComplete ? '\n' : ''}` : `${line}\n`);
  };
}

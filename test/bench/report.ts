import { formatCount } from '../../src/core/format';
import type { Timing } from './timing';

const MIN_STAGE_MS = 0.25;

export function describeTiming(timing: Timing): string {
  const {
    name,
    method,
    host,
    mode,
    windows,
    seconds,
    rmsErrorPx,
    stages,
    predictedSeconds,
    bareCopySeconds,
  } = timing;
  const formatMilliseconds = (value: number) => `${(1000 * value).toFixed(0)} ms`;
  const columns = [
    name.padEnd(21),
    `${method}${host === 'peer' ? '' : `, ${host}`}, ${mode}`.padEnd(31),
    `${formatCount(Math.round(windows / seconds))} windows/s`.padStart(19),
    formatMilliseconds(seconds).padStart(8),
    `error ${rmsErrorPx.toFixed(4)} px`,
    timing.firstSeconds && `first run ${formatMilliseconds(timing.firstSeconds)}`,
    timing.processSeconds && `start to exit ${formatMilliseconds(timing.processSeconds)}`,
    predictedSeconds && `predicted ${formatMilliseconds(predictedSeconds)}`,
    bareCopySeconds && `bare copy ${formatMilliseconds(bareCopySeconds)}`,
  ];
  const line = columns.filter(Boolean).join('  ');
  const entries = Object.entries(stages ?? {}).map(
    ([label, { milliseconds }]) => [label, milliseconds] as const,
  );
  if (entries.length === 0) return line;
  const total = entries.reduce((sum, [, time]) => sum + time, 0);
  const listed = entries
    .filter(([, time]) => time >= MIN_STAGE_MS)
    .map(([label, time]) => `${label} ${time.toFixed(1)}`);
  return `${line}\n    GPU ${total.toFixed(1)} ms: ${listed.join(', ')}`;
}

/** The speedup of each run over PyCuAmpcor on the same case. */
export function describeRatios(peer: Timing, timings: readonly Timing[]): string {
  const ratios = timings
    .filter(({ name, host }) => name === peer.name && host !== 'peer')
    .map(({ method, mode, seconds }) => {
      const peerSeconds =
        mode === 'start to exit' ? (peer.processSeconds ?? peer.seconds) : peer.seconds;
      return `${method}, ${mode} ${(peerSeconds / seconds).toFixed(2)}x`;
    });
  return `    Speedup over PyCuAmpcor: ${ratios.join('; ') || 'no Driftscope run'}`;
}

import type { Params } from '../model/parameter-table';
import type { StatusName } from '../model/offset-field';

/** A status gets advice once it covers this fraction of the windows. */
const NOTABLE_FRACTION = 0.3;

/** Why many windows failed and what to try, a sentence or two for each cause. The health summary covers `edge`. */
export function listAdvice(
  counts: Readonly<Record<StatusName, number>>,
  { search }: Params,
): string[] {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const range = `±${search.azimuth} × ±${search.range} px`;
  const causes: Record<Exclude<StatusName, 'ok' | 'edge'>, string> = {
    weak: `have no peak above the noise. The offset may lie beyond the search of ${range}: widen the search or set a gross offset. Otherwise the images are unrelated or decorrelated there, and a larger window may help.`,
    'no-data': 'lie on zero fill, missing or constant pixels.',
    ambiguous:
      'hold a periodic pattern, a straight edge or stripes, which leave the offset undetermined.',
    mixed: 'hold two motions. A smaller window may separate them.',
    masked: 'are centred on masked pixels.',
    layover: 'lie in layover.',
    shadow: 'lie in radar shadow.',
    'no-terrain': 'lie on a void of the DEM or outside it. Check that the DEM covers the scene.',
    outside: 'leave one of the images. Check the gross offset and the region.',
  };
  return Object.entries(causes)
    .map(([status, cause]) => ({ fraction: counts[status as StatusName] / total, cause }))
    .filter(({ fraction }) => fraction >= NOTABLE_FRACTION)
    .sort((a, b) => b.fraction - a.fraction)
    .map(({ fraction, cause }) => `${Math.round(100 * fraction)}% of the windows ${cause}`);
}

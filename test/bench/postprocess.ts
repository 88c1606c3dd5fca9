import { createPostprocessor } from '../../src/postprocess/postprocess';
import type { PostprocessOptions } from '../../src/model/postprocess-options';
import { computeArea, pair } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { Status } from '../../src/model/offset-field';
import { createBoxPolygon, createGrid, createSyntheticField } from '../support/synthetic-field';
import { createRandom } from '../../src/core/random';

const CELLS = pair(1000);
const MOVES = 9;
const FALSE_MATCH_FRACTION = 0.02;

export interface PostprocessTiming {
  readonly name: string;
  readonly cells: number;
  /** The median over several moves of the control. */
  readonly milliseconds: number;
}

const FILTERS: PostprocessOptions = {
  minSnr: 10,
  minPeak: 0.1,
  maxSigma: 0.1,
  maxMedianResidual: 2,
};
const createStablePolygons = (rows: number) => [
  createBoxPolygon('stable', pair(0), pair(rows, 30_000)),
];

/** Each gives the steps as one control is moved, from 0 to 1. */
const CONTROLS: Record<string, (move: number) => PostprocessOptions> = {
  'SNR threshold': (move) => ({ minSnr: 5 + 20 * move }),
  'SNR threshold, every filter on': (move) => ({ ...FILTERS, minSnr: 5 + 20 * move }),
  'median test threshold': (move) => ({ ...FILTERS, maxMedianResidual: 2 + move }),
  'significance threshold': (move) => ({ minSignificance: 4 + 2 * move }),
  'significance threshold, every filter on': (move) => ({
    ...FILTERS,
    minSignificance: 4 + 2 * move,
  }),
  'stable ground, plane subtracted': (move) => ({
    ...FILTERS,
    regions: createStablePolygons(10_000 + 5000 * move),
    fit: { model: 'plane', perRegion: false, subtract: true },
  }),
  'gap filling': (move) => ({ ...FILTERS, fillGaps: 4 + Math.round(8 * move) }),
  '3 x 3 median smoothing': (move) => ({ minSnr: 5 + 20 * move, smoothing: 3 }),
};

/** The post-processing time per change of a control, on a million cells. Throws on a wrong result. */
export function measurePostprocessing(): PostprocessTiming[] {
  const random = createRandom(1);
  const run = createSyntheticField(createGrid(CELLS), ({ azimuth, range }) => {
    const spread = random() < FALSE_MATCH_FRACTION ? 40 : 0.05;
    const significance = 30 * random();
    return {
      azimuth: 1e-5 * azimuth + spread * (random() - 0.5),
      range: 2e-5 * range + spread * (random() - 0.5),
      snr: 200 * random(),
      significance,
      status: significance < 5 ? Status.weak : Status.ok,
    };
  });
  const process = createPostprocessor(run);
  const { counts } = process({ maxMedianResidual: 2 });
  const removedFraction = counts.outlier / (counts.ok + counts.outlier);
  if (Math.abs(removedFraction / FALSE_MATCH_FRACTION - 1) > 0.1) {
    throw new Error(
      `The median test removed ${removedFraction} of windows, not ${FALSE_MATCH_FRACTION}.`,
    );
  }
  return Object.entries(CONTROLS).map(([name, createOptions]) => {
    const times = Array.from({ length: MOVES }, (_, move) => {
      const started = performance.now();
      process(createOptions(move / MOVES));
      return performance.now() - started;
    });
    return { name, cells: computeArea(CELLS), milliseconds: computeMedian(times) };
  });
}

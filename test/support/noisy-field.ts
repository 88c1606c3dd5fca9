import { AXES, mapAxes, pair, ZERO, type AxisPair } from '../../src/core/axes';
import { createRandom, generateNormalValues } from '../../src/core/random';
import type { OffsetFunction } from '../../src/simulate/simulate';
import { createGrid, createSyntheticField } from './synthetic-field';

const WINDOW_PX = 64;
const CELL_PX = 16;
const WINDOW_CELLS = WINDOW_PX / CELL_PX;

interface NoisyFieldOptions {
  readonly sizePx?: number;
  /** A multiple of 16. */
  readonly skipPx?: number;
  readonly seed?: number;
  readonly noisePx?: number;
  /** The reported sigma. Default `noisePx`. */
  readonly sigmaPx?: number;
}

/** The results of 64 px windows that average `truth` and white noise, so that overlapping ones share errors. */
export function createNoisyField(
  truth: OffsetFunction = () => ZERO,
  {
    sizePx = 1024,
    skipPx = 16,
    seed = 1,
    noisePx = 0.02,
    sigmaPx = noisePx,
  }: NoisyFieldOptions = {},
) {
  const side = sizePx / CELL_PX;
  const noise = generateNormalValues(2 * side * side, createRandom(seed));
  const count = pair(Math.floor((sizePx - WINDOW_PX) / skipPx) + 1);
  const grid = { ...createGrid(count, pair(skipPx), pair(WINDOW_PX)), start: ZERO };
  const cells = Array.from({ length: side * side }, (_, cell): AxisPair => {
    const offset = truth(
      (Math.floor(cell / side) + 0.5) * CELL_PX,
      ((cell % side) + 0.5) * CELL_PX,
    );
    return mapAxes(
      (axis) => offset[axis] + noisePx * WINDOW_CELLS * noise[2 * cell + AXES.indexOf(axis)],
    );
  });
  return createSyntheticField(grid, (centre) => {
    const first = mapAxes((axis) => Math.round((centre[axis] - WINDOW_PX / 2) / CELL_PX));
    const mean = mapAxes((axis) => {
      let sum = 0;
      for (let row = 0; row < WINDOW_CELLS; row++) {
        for (let column = 0; column < WINDOW_CELLS; column++)
          sum += cells[(first.azimuth + row) * side + first.range + column][axis];
      }
      return sum / WINDOW_CELLS ** 2;
    });
    return { ...mean, azimuthVariance: sigmaPx ** 2, rangeVariance: sigmaPx ** 2 };
  });
}

/** Waves 150 to 400 px apart at `degrees` from the range axis, with an RMS of 0.3 px. */
export function createStreaks(degrees: number, seed: number) {
  const random = createRandom(~seed);
  const waves = [150, 220, 310, 400].map((wavelength) => ({ wavelength, phase: random() }));
  const radians = (degrees * Math.PI) / 180;
  return (row: number, column: number) => {
    const distance = row * Math.cos(radians) - column * Math.sin(radians);
    const terms = waves.map(({ wavelength, phase }) =>
      Math.sin(2 * Math.PI * (distance / wavelength + phase)),
    );
    return 0.3 * Math.sqrt(2 / waves.length) * terms.reduce((sum, term) => sum + term);
  };
}

/** A Gaussian bump of 1 px. */
export function computeLandslide(row: number, column: number): number {
  return Math.exp(-((row - 544) ** 2 + (column - 416) ** 2) / (2 * 50 ** 2));
}

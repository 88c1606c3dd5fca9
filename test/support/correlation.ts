import { expect } from 'vitest';
import { AXES } from '../../src/core/axes';
import type { Params } from '../../src/model/parameter-table';
import { parseParams } from '../../src/model/parameters';
import type { CorrelationRequest, RunOptions } from '../../src/engine/request';
import { countStatuses, type OffsetField } from '../../src/model/offset-field';
import { planGrid, type WindowGrid } from '../../src/model/window-grid';
import { createRasters } from '../../src/simulate/rasters';
import { scoreResults } from '../../src/simulate/accuracy';
import type { SimulatedPair } from '../../src/simulate/simulate';
import { getSize, type ImagePair } from '../../src/model/raster';
import { getTestEngine } from './gpu';

/** Every window of the default grid, with the method `precise` unless `overrides` names another. */
export function createGridRequest(
  images: ImagePair,
  overrides: Partial<Params> = {},
): CorrelationRequest & { layout: WindowGrid } {
  const params = parseParams({ method: 'precise', ...overrides });
  return {
    images,
    params,
    layout: planGrid(params, getSize(images.reference.info)),
    gross: params.grossOffset,
  };
}

/** Correlates a simulated pair and compares the results with its truth. */
export async function correlateAndScore(
  simulated: SimulatedPair,
  overrides: Partial<Params> = {},
  options?: RunOptions,
) {
  const request = createGridRequest(createRasters(simulated), overrides);
  const results = await (await getTestEngine()).correlate(request, options);
  const score = scoreResults(results, request.layout, simulated.truth);
  return { ...request, ...score, results, counts: countStatuses(results.status) };
}

/** The order of summation depends on the batch, which changes an offset by far less than this. */
export const OFFSET_TOLERANCE_PX = 0.002;

export function expectSameResults(actual: OffsetField, expected: OffsetField): void {
  expect(actual.status).toEqual(expected.status);
  for (const axis of AXES) {
    const isDifferent = (value: number, index: number) =>
      !(
        Math.abs(value - expected[axis][index]) < OFFSET_TOLERANCE_PX ||
        Object.is(value, expected[axis][index])
      );
    expect(
      actual[axis].findIndex(isDifferent),
      `the first window whose ${axis} offset differs`,
    ).toBe(-1);
  }
}

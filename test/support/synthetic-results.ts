import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { computeArea, pair, mapAxes, ZERO, type AxisPair } from '../../src/core/axes';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { createPendingField, Status } from '../../src/model/offset-field';
import { createIsceFiles } from '../../src/io/writers/isce-files';
import type { Geolocation, RasterInfo } from '../../src/model/raster';

const SKIP = 8;

/**
 * Writes the files of a run whose cells tile its image, without correlating anything. A cell for
 * which `getOffset` returns `undefined` is `weak`.
 */
export async function writeResults(
  directory: string,
  count: AxisPair,
  getOffset: (row: number, column: number) => AxisPair | undefined,
  geolocation?: Geolocation,
): Promise<string[]> {
  const results = createPendingField(computeArea(count));
  for (let index = 0; index < computeArea(count); index++) {
    const offset = getOffset(Math.floor(index / count.range), index % count.range);
    results.status[index] = offset ? Status.ok : Status.weak;
    results.azimuth[index] = offset?.azimuth ?? 0;
    results.range[index] = offset?.range ?? 0;
    results.snr[index] = offset ? 50 : 2;
  }
  const { azimuth: height, range: width } = mapAxes((axis) => SKIP * count[axis]);
  const image: RasterInfo = {
    name: 'made.slc',
    format: 'raw',
    width,
    height,
    sampleType: 'CFloat32',
    byteOrder: 'little',
    geolocation,
  };
  const shape = { window: pair(SKIP), skip: pair(SKIP), start: ZERO, count };
  const run = {
    reference: image,
    secondary: image,
    params: { ...DEFAULT_PARAMS, method: 'precise' as const, ...shape },
    layout: { kind: 'grid', ...shape } as const,
    gross: ZERO,
    givenGross: ZERO,
    results,
  };
  await mkdir(directory, { recursive: true });
  const files = createIsceFiles(run, 'offset');
  await Promise.all(files.map(({ name, bytes }) => writeFile(join(directory, name), bytes)));
  return files.map(({ name }) => join(directory, name));
}

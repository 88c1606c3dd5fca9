// How fast the engine's pages arrive from each container.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { divideBudget } from '../../src/engine/sample-cache/memory-budget';
import { getStoredBytes } from '../../src/engine/sample-cache/page-layout';
import { SampleCache } from '../../src/engine/sample-cache/sample-cache';
import { Priority } from '../../src/engine/sample-cache/staging';
import { readPixels } from '../../src/io/rasters/decode';
import { getBounds, type Raster } from '../../src/model/raster';
import { createNodeEngine } from '../../src/node/gpu';
import { openRaster } from '../../src/node/open-raster';
import { CONTAINER_NAMES, type ContainerName, CONTAINERS } from '../support/containers/containers';
import { writeFiles } from '../support/containers/files';
import { cropImage, createRandomImage, type TestImage } from '../support/containers/image';
import { type BenchContext, type Measurement, measureSeconds } from './timing';

/** 272 MB of complex float32. No side is a multiple of a tile's. */
const [HEIGHT, WIDTH] = [4200, 8100];
const ROUNDS = 5;

/** In MB/s, from the system's cache into GPU buffers, as in a run. */
async function measureReadRate(cache: SampleCache, raster: Raster): Promise<number> {
  const rect = getBounds(raster.info);
  const lease = cache.lease([{ raster, rect, asPatch: false }], Priority.run);
  const seconds = await measureSeconds(() => lease.ready);
  lease.release();
  cache.forget(raster);
  return getStoredBytes(raster.info, rect) / 1e6 / seconds;
}

async function checkPixels(raster: Raster, image: TestImage): Promise<void> {
  const rect = { row: image.height - 300, column: 100, height: 300, width: image.width - 100 };
  const [read, { values }] = [await readPixels(raster, rect), cropImage(image, rect)];
  if (!read.every((value, index) => value === values[index]))
    throw new Error(`${raster.info.format} gave wrong pixels.`);
}

/** Times reading one image whole from each container, in turn with a flat raster of its sample type. */
export async function* measureReadRates({
  directory: parent,
}: BenchContext): AsyncGenerator<Measurement> {
  const image = createRandomImage(HEIGHT, WIDTH);
  const directory = mkdtempSync(join(parent, 'containers-'));
  async function writeContainer(container: ContainerName, name: string): Promise<string> {
    const contents = await CONTAINERS[container](image);
    return join(writeFiles(join(directory, name), contents), Object.keys(contents)[0]);
  }
  const engine = await createNodeEngine();
  const cache = await engine.withGpu(
    async ({ device }) => new SampleCache(device, divideBudget(2 ** 30)),
  );
  try {
    const floatPath = await writeContainer('ISCE', 'float');
    const integerPath = await writeContainer('GMTSAR', 'integer');
    for (const container of CONTAINER_NAMES) {
      const path = await writeContainer(container, 'other');
      const raster = await openRaster(path);
      await checkPixels(raster, image);
      const rawPath = raster.info.sampleType === 'CInt16' ? integerPath : floatPath;
      let [best, bestRaw] = [0, 0];
      // Opened afresh each round, so that nothing decoded is reused.
      for (let round = 0; round < ROUNDS; round++) {
        bestRaw = Math.max(bestRaw, await measureReadRate(cache, await openRaster(rawPath)));
        best = Math.max(best, await measureReadRate(cache, await openRaster(path)));
      }
      const name = `Reading ${container} (${(best / bestRaw).toFixed(2)} of raw)`;
      yield { name, value: best, unit: 'MB/s' };
      rmSync(join(directory, 'other'), { recursive: true });
    }
  } finally {
    engine.destroy();
    rmSync(directory, { recursive: true });
  }
}

// The commands that only print: `info` and `devices`.
import { pair, type AxisPair } from '../core/axes';
import { InputError, GpuError } from '../core/errors';
import { formatJson } from '../core/json';
import { locatePixels } from '../geometry/terrain-model';
import { parseTerrainFlags, TERRAIN_FLAGS } from '../io/command-line/terrain-flags';
import { openDataset } from '../io/datasets/open';
import { chooseDataset, getDatasetName, listMainDatasets } from '../io/datasets/select';
import { readPixels64 } from '../io/rasters/decode';
import type { Raster, RasterInfo } from '../model/raster';
import { applyOrbitFiles, openTerrain } from '../node/open-terrain';
import { listAdapters, NO_ADAPTER_MESSAGE } from '../node/gpu';
import { openProduct } from '../node/open-raster';
import { createQuietWebGpu } from './mute-stderr';

export interface InfoOptions {
  readonly dataset?: string;
  readonly pixel?: string[];
  readonly dem?: string[];
  readonly demHeight?: string;
  readonly demDatum?: string;
  readonly orbit?: string[];
}

function parsePixel({ name, height, width }: RasterInfo, position: string): AxisPair {
  const [row, column] = /^\s*(\d+)\s*,\s*(\d+)\s*$/.exec(position)?.slice(1).map(Number) ?? [];
  if (!(row < height && column < width)) {
    throw new InputError(
      `--pixel must be ROW,COL from 0,0 to ${height - 1},${width - 1} for ${name}, not "${position}".`,
    );
  }
  return pair(row, column);
}

/** A real sample has an imaginary part of 0. JSON has no NaN, so that is `null`. */
async function readPixel(
  raster: Raster,
  { azimuth: row, range: column }: AxisPair,
): Promise<number[]> {
  const [real, imaginary = 0] = await readPixels64(raster, { row, column, height: 1, width: 1 });
  return [real, imaginary];
}

/** `[latitude, longitude, height]` of each pixel, if `options` give a terrain. */
async function listLocations(
  info: RasterInfo,
  pixels: AxisPair[],
  { dem, demHeight, demDatum }: InfoOptions,
) {
  const choice = parseTerrainFlags({
    dem,
    demHeight:
      demHeight === undefined ? undefined : TERRAIN_FLAGS.demHeight.read(demHeight, '--dem-height'),
    demDatum:
      demDatum === undefined ? undefined : TERRAIN_FLAGS.demDatum.read(demDatum, '--dem-datum'),
  });
  const positions = choice && (await locatePixels(info, await openTerrain(choice, info), pixels));
  return positions?.map(({ latitude, longitude, height }) => [latitude, longitude, height]);
}

export async function printInfo(path: string, options: InfoOptions): Promise<void> {
  const { dataset, pixel = [] } = options;
  const { files, datasets } = await openProduct(path);
  const selected =
    dataset === undefined ? listMainDatasets(datasets)[0] : chooseDataset(path, datasets, dataset);
  const raster = await openDataset(files, selected);
  const info = await applyOrbitFiles(raster.info, options.orbit);
  const positions = pixel.map((position) => parsePixel(info, position));
  const locations = await listLocations(info, positions, options);
  const pixels = await Promise.all(positions.map((position) => readPixel(raster, position)));
  const summaries = datasets.map((descriptor) => {
    const { width, height, sampleType, date } = descriptor.info;
    return {
      name: getDatasetName(descriptor),
      role: descriptor.role,
      width,
      height,
      sampleType,
      date,
    };
  });
  process.stdout.write(
    formatJson({ ...info, dataset: selected.dataset, pixels, locations, datasets: summaries }),
  );
}

export async function printDevices(): Promise<void> {
  const adapters = await listAdapters(createQuietWebGpu);
  if (adapters.length === 0) throw new GpuError(NO_ADAPTER_MESSAGE);
  adapters.forEach(({ name, isSoftware }, index) => {
    console.log(`${index}  ${name}${isSoftware ? '  (software, slow)' : ''}`);
  });
}

import { existsSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pair, type AxisPair } from '../../src/core/axes';
import { PARAM_TABLE } from '../../src/model/parameter-table';
import {
  planGrid,
  windowCount,
  type WindowGrid,
  type GrossOffsets,
} from '../../src/model/window-grid';
import { simulatePair, type OffsetFunction, type SimulatedPair } from '../../src/simulate/simulate';
import { createCaseParams, type BenchCase } from './cases';
import { createRandom } from '../../src/core/random';

export const TRUE_OFFSET = pair(2.3, -4.6);
const COHERENCE = 0.6;
/** The simulated pair repeats exactly with this period, so it can be tiled to any size. */
const PERIOD = pair(1024, 2048);

/**
 * Meandering bands 512 px wide, alternately rigid and sheared by up to 0.077 px per pixel. The
 * field has the period `PERIOD`.
 */
export function computeShearOffset(row: number, column: number): AxisPair {
  const position = (column + 1024 + 40 * Math.sin((2 * Math.PI * row) / PERIOD.azimuth)) % 1024;
  if (position < 512) return TRUE_OFFSET;
  const flow = 6.3 * Math.sin((Math.PI * position) / 256) ** 2;
  return pair(TRUE_OFFSET.azimuth + flow, TRUE_OFFSET.range);
}

export interface CaseData {
  readonly benchCase: BenchCase;
  readonly size: AxisPair;
  readonly reference: string;
  readonly secondary: string;
  readonly grid: WindowGrid;
  readonly gross: GrossOffsets;
  /** The flags of `cuDenseOffsets.py` that name the inputs and position the windows. */
  readonly flags: readonly string[];
  /** The path of the outputs, without suffixes. */
  readonly outputPrefix: string;
}

const simulatedByOffset = new Map<AxisPair | OffsetFunction, SimulatedPair>();

function encodeSamples(samples: Float32Array, { storage }: BenchCase): Buffer {
  if (storage === 'int16') return Buffer.from(Int16Array.from(samples, Math.round).buffer);
  const bytes = Buffer.from(samples.slice().buffer);
  return storage === 'big-endian' ? bytes.swap32() : bytes;
}

async function writeTiled(
  path: string,
  samples: Float32Array,
  size: AxisPair,
  benchCase: BenchCase,
  noiseFrom: number,
) {
  const tile = encodeSamples(samples, benchCase);
  const rowBytes = tile.length / PERIOD.azimuth;
  const sampleBytes = rowBytes / PERIOD.range;
  const lineBytes = size.range * sampleBytes;
  const band = Buffer.alloc(PERIOD.azimuth * lineBytes);
  const getTileRow = (offset: number) =>
    tile.subarray((offset % PERIOD.azimuth) * rowBytes).subarray(0, rowBytes);
  const random = createRandom(1);
  const fillBand = () => {
    for (let column = 0; column < size.range; column += PERIOD.range) {
      const roll = benchCase.isAperiodic ? Math.floor(random() * PERIOD.azimuth) : 0;
      for (let row = 0; row < PERIOD.azimuth; row++) {
        const line = band.subarray(row * lineBytes, (row + 1) * lineBytes);
        getTileRow(row + roll).copy(line, column * sampleBytes);
        // Rows half a period apart are uncorrelated.
        const isLast = column + PERIOD.range >= size.range;
        if (isLast) line.fill(getTileRow(row + PERIOD.azimuth / 2), noiseFrom * sampleBytes);
      }
    }
  };
  const file = await open(path, 'w');
  for (let row = 0; row < size.azimuth; row += PERIOD.azimuth) {
    fillBand();
    await file.writeFile(band.subarray(0, (size.azimuth - row) * lineBytes));
  }
  // Writing back to disk must not overlap the timed runs.
  await file.sync();
  await file.close();
  const properties = Object.entries({
    width: size.range,
    length: size.azimuth,
    number_bands: 1,
    data_type: benchCase.storage === 'int16' ? 'CSHORT' : 'CFLOAT',
    scheme: 'BIP',
    byte_order: benchCase.storage === 'big-endian' ? 'b' : 'l',
    file_name: path,
  }).map(([name, value]) => `<property name="${name}"><value>${value}</value></property>`);
  await writeFile(`${path}.xml`, `<imageFile>${properties.join('')}</imageFile>\n`);
}

/** Writes a case's files into `directory`, unless they exist. `scale` shrinks both sides. */
export async function prepareCase(
  benchCase: BenchCase,
  directory: string,
  scale: number,
): Promise<CaseData> {
  const size = pair(Math.round(benchCase.lines * scale), Math.round(16384 * scale));
  const paths = { reference: '', secondary: '' };
  for (const image of ['reference', 'secondary'] as const) {
    const isHalfNoise = image === 'secondary' && benchCase.isHalfNoise;
    const nameParts = [
      image,
      size.azimuth,
      size.range,
      benchCase.storage,
      isHalfNoise && 'half-noise',
      benchCase.isAperiodic && 'aperiodic',
      benchCase.hasShear && 'shear',
    ];
    paths[image] = join(directory, `${nameParts.filter(Boolean).join('-')}.slc`);
    if (existsSync(`${paths[image]}.xml`)) continue;
    const simulated = simulatedByOffset.getOrInsertComputed(
      benchCase.hasShear ? computeShearOffset : TRUE_OFFSET,
      (offset) => simulatePair({ size: PERIOD, coherence: COHERENCE, offset }),
    );
    await writeTiled(
      paths[image],
      simulated[image],
      size,
      benchCase,
      isHalfNoise ? size.range >> 1 : size.range,
    );
  }

  const margin = benchCase.hasVaryingGross ? 4 : 0;
  const params = { ...createCaseParams(benchCase, 'precise'), margin };
  const grid = planGrid(params, size);
  const flags = ['-r', paths.reference, '-s', paths.secondary, '--mm', String(margin)];
  for (const name of ['window', 'search', 'skip'] as const) {
    const { azimuth, range } = PARAM_TABLE[name].flags;
    flags.push(azimuth[0], String(params[name].azimuth), range[0], String(params[name].range));
  }
  let gross: GrossOffsets = pair(0);
  if (benchCase.hasVaryingGross) {
    const random = createRandom(1);
    gross = Int32Array.from({ length: 2 * windowCount(grid) }, () =>
      Math.round(margin * (2 * random() - 1)),
    );
    await writeFile(join(directory, 'gross.bin'), gross);
    flags.push('--gross', '1', '--gf', join(directory, 'gross.bin'), '--mg', '1');
  }
  return { benchCase, size, ...paths, grid, gross, flags, outputPrefix: join(directory, 'offset') };
}

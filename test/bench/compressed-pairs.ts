// `driftscope run` on compressed pairs, beside the raw pair and beside zlib alone.
import { execFile } from 'node:child_process';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inflate, inflateRaw } from 'node:zlib';
import { BlobReader, ZipReader } from '@zip.js/zip.js';
import { createSafeFiles, encodeZip } from '../support/containers/containers';
import { WIDE_CASES } from './cases';
import { checkOffsets, readOffsets } from './check';
import { type CaseData, prepareCase } from './data';
import { type BenchContext, type Measurement, measureBestTime, measureSeconds } from './timing';

const REPEATS = 3;
const CHUNK_SIDE = 512;
const runProgram = promisify(execFile);

/** As NISAR writes an RSLC. Prints the offset and length of each chunk. */
const HDF5_WRITER = `
import json, sys, zlib, h5py, numpy
from concurrent.futures import ThreadPoolExecutor
source, target, width, side = *sys.argv[1:3], *map(int, sys.argv[3:])
image = numpy.fromfile(source, 'c8').reshape(-1, width)
origins = [(row, column) for row in range(0, len(image), side) for column in range(0, width, side)]
def encode_chunk(origin):
    part = image[origin[0]:origin[0] + side, origin[1]:origin[1] + side]
    chunk = numpy.pad(part, [(0, side - length) for length in part.shape])
    return zlib.compress(chunk.view('u1').reshape(-1, 8).T.tobytes(), 4)
with h5py.File(target, 'w') as file:
    dataset = file.create_dataset('science/LSAR/RSLC/swaths/frequencyA/HH', image.shape, 'c8',
        maxshape=(None, None), chunks=(side, side), shuffle=True, compression='gzip').id
    for origin, chunk in zip(origins, ThreadPoolExecutor().map(encode_chunk, origins)):
        dataset.write_direct_chunk(origin, chunk)
    print(json.dumps([dataset.get_chunk_info_by_coord(origin)[2:] for origin in origins]))
`;

/** Writes the raw image at `source` to `target`, and returns a task that inflates it in memory. */
type Compress = (source: string, target: string, data: CaseData) => Promise<() => Promise<unknown>>;

const writeHdf5: Compress = async (source, target, { size }) => {
  const words = [source, target, String(size.range), String(CHUNK_SIDE)];
  const { stdout } = await runProgram(process.env.PYTHON ?? 'python3', [
    '-c',
    HDF5_WRITER,
    ...words,
  ]);
  const bytes = await readFile(target);
  const options = { chunkSize: 8 * CHUNK_SIDE ** 2 + 1 };
  return () => {
    const chunks = (JSON.parse(stdout) as [number, number][]).values();
    const inflateChunks = async () => {
      for (const [offset, length] of chunks)
        await promisify(inflate)(bytes.subarray(offset, offset + length), options);
    };
    return Promise.all(Array.from({ length: availableParallelism() }, inflateChunks));
  };
};

const writeSafeZip: Compress = async (source, target, { size }) => {
  const values = Float32Array.from(new Int16Array((await readFile(source)).buffer));
  const image = { height: size.azimuth, width: size.range, sampleType: 'CInt16', values } as const;
  const bytes = await encodeZip(createSafeFiles(image), 6);
  await writeFile(target, bytes);
  const entry = (
    await new ZipReader(new BlobReader(new Blob([bytes as BlobPart]))).getEntries()
  ).at(-1)!;
  const header = Buffer.from(bytes.buffer, bytes.byteOffset + entry.offset);
  const stream = header.subarray(30 + header.readUInt16LE(26) + header.readUInt16LE(28));
  return () => promisify(inflateRaw)(stream, { chunkSize: entry.uncompressedSize + 1 });
};

const FORMATS = [
  { name: 'gzip HDF5', caseName: 'usual', extension: 'h5', compress: writeHdf5 },
  { name: 'deflated SAFE zip', caseName: 'int16', extension: 'zip', compress: writeSafeZip },
];

async function measureBestSeconds(work: () => Promise<unknown>): Promise<number> {
  return (await measureBestTime(REPEATS, () => measureSeconds(work))).seconds;
}

/** Needs Python with numpy and h5py, as `python3` or in `PYTHON`. */
export async function* measureCompressedPairs({
  app,
  directory,
  scale,
}: BenchContext): AsyncGenerator<Measurement> {
  for (const { name, caseName, extension, compress } of FORMATS) {
    // Samples that repeat along a row would compress far better than real ones.
    const benchCase = { ...WIDE_CASES.find((each) => each.name === caseName)!, isAperiodic: true };
    const data = await prepareCase(benchCase, directory, scale);
    const sources = [data.reference, data.secondary];
    const targets = sources.map((path) => `${path}.${extension}`);
    const inflaters = await Promise.all(
      sources.map((source, index) => compress(source, targets[index], data)),
    );
    const zlibSeconds = await measureBestSeconds(() => Promise.all(inflaters.map((run) => run())));
    yield { name: `${name}: zlib alone`, value: 1000 * zlibSeconds, unit: 'ms' };

    for (const gross of [[], ['--gross', '0']]) {
      const timeRun = async ([reference, secondary]: string[]) => {
        const program = [join(app, 'node/driftscope.cjs'), 'run', ...data.flags, ...gross];
        const paths = ['-r', reference, '-s', secondary, '--op', data.outputPrefix, '--redo'];
        const seconds = await measureBestSeconds(() =>
          runProgram(process.execPath, [...program, ...paths]),
        );
        checkOffsets(data, 'adaptive', await readOffsets(`${data.outputPrefix}.bip`));
        return seconds;
      };
      const [rawSeconds, seconds] = [await timeRun(sources), await timeRun(targets)];
      const ratio = (seconds / Math.max(rawSeconds, zlibSeconds)).toFixed(2);
      const label = [`${name}: run`, ...gross].join(' ');
      yield { name: `${label}, raw pair`, value: 1000 * rawSeconds, unit: 'ms' };
      yield { name: `${label} (${ratio} of the slower)`, value: 1000 * seconds, unit: 'ms' };
    }
    await Promise.all(targets.map((path) => rm(path)));
  }
}

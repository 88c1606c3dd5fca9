import { BlobReader, BlobWriter, ZipWriter } from '@zip.js/zip.js';
import { describe, expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { InputError } from '../../src/core/errors';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { RESULT_BANDS, createPendingField } from '../../src/model/offset-field';
import { createPoints } from '../../src/model/window-grid';
import { PROJECT_LIMITS, readProject, writeProject } from '../../src/io/storage/project-file';
import type { RasterInfo } from '../../src/model/raster';
import { type Pair, type Project, getPairId } from '../../src/model/project';
import type { Run } from '../../src/model/run';
import { decodeProject, encodeProject, writeDocument } from '../../src/io/storage/stored-project';
import { decodeRun, encodeRun } from '../../src/io/storage/stored-run';

const info: RasterInfo = {
  name: 'é.slc',
  format: 'ENVI',
  width: 500,
  height: 400,
  sampleType: 'CInt16',
  byteOrder: 'big',
  noData: -9999,
  rangeSpacingMetres: 2.3,
  isGroundRange: true,
  unknownSpacingReason: 'No annotation.',
  band: { index: 1, count: 2, name: 'VV' },
  acquisition: { swath: 'IW2', polarisation: 'VV', burst: { id: 7, nodeSeconds: 12.5 } },
};
const results = createPendingField(6);
RESULT_BANDS.forEach((measure, index) => results[measure].set([index, -0.25, NaN, 1e-20, 5, 6]));
results.status.set([0, 1, 2, 3, 4, 0]);
results.onEdge[3] = 1;
const acquisitionIds = { reference: 'a', secondary: 'b' };
const gridRun: Run = {
  id: 'a',
  name: 'Run 1',
  createdAt: 1,
  noData: { reference: -9999 },
  acquisitionIds,
  status: 'done',
  config: { params: DEFAULT_PARAMS, gross: { kind: 'auto' } },
  seconds: 1.5,
  grossSource: 'auto',
  field: {
    layout: { kind: 'grid', window: pair(64), start: pair(20), skip: pair(64), count: pair(2, 3) },
    gross: Int32Array.from({ length: 12 }, (_, index) => index - 4),
    givenGross: pair(1, -2),
    results,
  },
};
const sites = {
  ...createPoints(
    [1, 2, 3, 4, 5, 6].map((at) => pair(50 * at)),
    pair(64),
  ),
  names: 'A B C D E F'.split(' '),
};
const pointRun: Run = {
  ...gridRun,
  id: 'b',
  field: { ...gridRun.field, layout: sites, gross: pair(0) },
};
const imagePair: Pair = {
  acquisitionIds,
  gross: { kind: 'file', name: 'gross.bin', offsets: Int32Array.of(1, -2) },
  profile: {
    from: pair(1),
    to: pair(90),
    component: 'along',
    fitsDiscontinuity: true,
    pixelSize: pair(2, 3),
    at: 40,
  },
  pins: [{ id: 3, centre: pair(100, 200.5) }],
  postprocess: {
    minSnr: 5,
    regions: [{ name: 'Rock', role: 'stable', rings: [[pair(0), pair(0, 9), pair(9)]] }],
  },
  units: { unit: 'm/day', zero: 'median' },
};
const overrides = { date: '2024-01-01T06:00:00Z', spacingMetres: pair(14, 2.3), noData: 0 };
const project: Project = {
  params: DEFAULT_PARAMS,
  stacks: new Map(),
  selection: acquisitionIds,
  acquisitions: new Map(
    ['a', 'b'].map((id) => [id, { id, contentId: id, paths: [id], fileInfo: info, overrides }]),
  ),
  pairs: new Map([[getPairId(acquisitionIds), imagePair]]),
  runs: [gridRun, pointRun],
};
const saved = await Promise.all(project.runs.map(encodeRun));
const document = encodeProject(project);
const sound = await writeProject({ document, arrays: saved.map(({ arrays }) => arrays) });

async function open(file: Blob): Promise<Project> {
  const { document: read, arrays } = await readProject('p.driftscope', file);
  const runs = read.runs.map((header, index) =>
    decodeRun({ header, arrays: arrays[index] }, 'p.driftscope'),
  );
  return decodeProject(read, await Promise.all(runs));
}

async function createZip(changes: object, arrays: Blob = saved[0].arrays): Promise<Blob> {
  const index = writeDocument('driftscope-project', {
    ...document,
    runs: [saved[0].header],
    ...changes,
  });
  const zip = new ZipWriter(new BlobWriter(), { level: 0, useWebWorkers: false });
  await zip.add('project.json', new BlobReader(new Blob([index])));
  await zip.add('runs/1.bin', new BlobReader(arrays));
  return zip.close();
}

async function editArchive(edit: (bytes: Buffer) => unknown): Promise<Blob> {
  const bytes = Buffer.from(await sound.arrayBuffer());
  edit(bytes);
  return new Blob([bytes]);
}

const createHeader = (changes: object) => ({ runs: [{ ...saved[0].header, ...changes }] });

describe('a project file', () => {
  it('round-trips acquisitions, settings, the profile and every value of its runs', async () => {
    expect(await open(sound)).toEqual(project);
    expect((await open(await createZip({}))).runs).toEqual([gridRun]);
  });

  it('skips a band that it does not know, and fills a missing one with NaN', async () => {
    const arrays = saved[0].header.arrays.map((array) =>
      array.name === 'snr' ? { ...array, name: 'phase' } : array,
    );
    const [{ field }] = (await open(await createZip(createHeader({ arrays })))).runs;
    expect(field.results).toEqual({ ...results, snr: new Float32Array(6).fill(NaN) });
  });

  const faults: [string, () => Blob | Promise<Blob>, RegExp][] = [
    ['is empty', () => new Blob(), /damaged or is not a Driftscope project/],
    ['is cut short', () => sound.slice(0, sound.size - 100), /damaged/],
    [
      'has a flipped bit in a run',
      () => editArchive((bytes) => (bytes[bytes.indexOf('runs/2.bin') + 120] ^= 1)),
      /damaged/,
    ],
    [
      'is newer',
      () => createZip({ version: 3, lenses: [] }),
      /format version 3.*Update Driftscope/,
    ],
    [
      'is another kind of file',
      () => createZip({ format: 'other' }),
      /is not a Driftscope project/,
    ],
    [
      'lacks a run',
      () => createZip({ runs: [saved[0].header, saved[1].header] }),
      /no runs\/2\.bin/,
    ],
    ['lacks an acquisition', () => createZip({ acquisitions: [] }), /no acquisition "a"/],
    [
      'has too few results',
      () => createZip({}, saved[0].arrays.slice(4)),
      /272 bytes instead of 276/,
    ],
    [
      'has unknown statuses',
      () => createZip({}, new Blob([new Uint8Array(276).fill(99)])),
      /unknown status/,
    ],
    [
      'has a parameter out of range',
      () => createZip(createHeader({ config: { params: { window: pair(1e6) } } })),
      /Window in azimuth/,
    ],
    [
      'claims a vast grid',
      () => createZip(createHeader({ layout: { ...gridRun.field.layout, count: pair(1e6) } })),
      /over 50000000 windows/,
    ],
    [
      'claims a vast member',
      () => editArchive((bytes) => bytes.writeUInt32LE(4e9, bytes.indexOf('PK\x01\x02') + 24)),
      /over the limit of 2.0 GB/,
    ],
    [
      'is over the limit',
      () => Object.defineProperty(new Blob(), 'size', { value: PROJECT_LIMITS.bytes + 1 }),
      /over the limit/,
    ],
  ];
  it.each(faults)('is refused by name if it %s', async (_, make, message) => {
    const error = await open(await make()).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(String(error)).toMatch(message);
    expect(String(error)).toContain('p.driftscope');
  });

  it('is not written if it could not be opened again', async () => {
    const runs = Array.from({ length: PROJECT_LIMITS.runs + 1 }, () => saved[0].header);
    await expect(writeProject({ document: { ...document, runs }, arrays: [] })).rejects.toThrow(
      /the limits are 5000 runs/,
    );
  });
});

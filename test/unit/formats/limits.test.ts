import { describe, expect, it } from 'vitest';
import { readPixels } from '../../../src/io/rasters/decode';
import { READER_LIMITS } from '../../../src/io/limits';
import { openDataset } from '../../../src/io/datasets/open';
import { discoverBlobs } from '../../support/containers/blobs';
import { encodeHdf5, createComplexDataset } from '../../support/containers/hdf5';
import {
  formatEnviHeader,
  formatIsceXml,
  formatMosaicVrt,
  formatRawVrt,
} from '../../support/containers/headers';
import { encodeSamples, createRandomImage } from '../../support/containers/image';
import { encodeTiff } from '../../support/containers/tiff';
import { parseXml } from '../../../src/io/headers/xml';

const image = createRandomImage(2, 2);
const TIMEOUT_MS = 120_000;

describe('files at the stated limits', { timeout: TIMEOUT_MS }, () => {
  const SIDECAR_WRITERS = [
    (name: string) => [`${name}.xml`, formatIsceXml(image)],
    (name: string) => [name.replace('.slc', '.hdr'), formatEnviHeader(image)],
    (name: string) => [`${name}.vrt`, formatRawVrt(image, name)],
  ];

  it('opens a VRT of as many rasters as its limit allows', async () => {
    const count = READER_LIMITS.vrtSources;
    const sources = Array.from({ length: count }, (_, index) => ({
      path: `${index}.slc`,
      to: { row: 3 * Math.floor(index / 100), column: 3 * (index % 100), height: 2, width: 2 },
    }));
    const entries = sources.flatMap(({ path }, index) => [
      [path, encodeSamples(image)],
      SIDECAR_WRITERS[index % SIDECAR_WRITERS.length](path),
    ]);
    const { files, main } = await discoverBlobs({
      ...Object.fromEntries(entries),
      'mosaic.vrt': formatMosaicVrt({ ...image, height: 120, width: 300 }, sources),
    });
    expect(main).toHaveLength(1);
    const pixels = await readPixels(await openDataset(files, main[0]));
    expect([...pixels.subarray(0, 8)]).toEqual([
      ...image.values.subarray(0, 4),
      0,
      0,
      ...image.values.subarray(0, 2),
    ]);
  });

  const createPaddedXml = (filler: string) => {
    const header = formatIsceXml(image);
    const count = Math.floor((READER_LIMITS.xmlHeaderBytes - header.length) / filler.length);
    return header.replace('</imageFile>', `${filler.repeat(count)}</imageFile>`);
  };

  it('opens an XML header of 64 MiB', async () => {
    const filler = `${' '.repeat(24)}<MDATTR name="azimuthTime" type="ascii" mode="rw">2018-11-15T12:50:05</MDATTR>\n`;
    const contents = { 'a.slc': encodeSamples(image), 'a.slc.xml': createPaddedXml(filler) };
    const { main, messages } = await discoverBlobs(contents);
    expect([main.length, messages]).toEqual([1, '']);
  });

  it('names the node limit for 64 MiB of empty elements', async () => {
    const contents = { 'a.slc': encodeSamples(image), 'a.slc.xml': createPaddedXml('<a/>') };
    const { messages } = await discoverBlobs(contents);
    expect(messages).toContain("XML elements and attributes: Driftscope's limit is 3,000,000");
  });
});

describe('a limit is not reported as damage', { timeout: TIMEOUT_MS }, () => {
  /** A valid sparse TIFF of one-row strips, whose offsets and byte counts are all zero. */
  function createSparseTiff(stripCount: number): Buffer {
    const tableOffset = 1024;
    const entries = [
      [256, 1, 1],
      [257, 1, stripCount],
      [258, 1, 8],
      [273, stripCount, tableOffset],
      [278, 1, 1],
      [279, stripCount, tableOffset],
    ];
    const bytes = Buffer.alloc(tableOffset + 4 * stripCount);
    bytes.write('II*\0\x08\0\0\0', 'latin1');
    bytes.writeUInt16LE(entries.length, 8);
    for (const [index, [tag, count, value]] of entries.entries()) {
      const offset = 10 + 12 * index;
      bytes.writeUInt16LE(tag, offset);
      bytes.writeUInt16LE(4, offset + 2);
      bytes.writeUInt32LE(count, offset + 4);
      bytes.writeUInt32LE(value, offset + 8);
    }
    return bytes;
  }

  it('opens a TIFF at the block limit and names the limit above it', async () => {
    const atLimit = await discoverBlobs({ 'a.tif': createSparseTiff(4_000_000) });
    expect(atLimit.main).toHaveLength(1);
    const { problems } = await discoverBlobs({ 'a.tif': createSparseTiff(4_000_001) });
    expect(problems).toMatchObject([{ kind: 'unsupported' }]);
    expect(problems[0].message).toContain(
      "a.tif has 4,000,001 strips or tiles: Driftscope's limit is 4,000,000. Rewrite it",
    );
  });

  it('does not report a limit for a table that lies outside the file', async () => {
    const { messages } = await discoverBlobs({
      'a.tif': createSparseTiff(4_000_001).subarray(0, 2000),
    });
    expect(messages).toContain('a.tif');
    expect(messages).not.toContain('limit');
  });

  it.each([
    [256, 2 ** 24 + 1, "16,777,217 columns: Driftscope's limit is 16,777,216"],
    [257, 2 ** 24 + 1, "16,777,217 rows: Driftscope's limit is 16,777,216"],
    [277, 1025, "1,025 bands: Driftscope's limit is 1,024"],
  ])('names the limit of TIFF tag %i', async (tag, value, expected) => {
    const { messages } = await discoverBlobs({
      'a.tif': encodeTiff(image, { tags: { [tag]: [value] } }),
    });
    expect(messages).toContain(expected);
  });

  it('names the limit of an HDF5 chunk index', async () => {
    const datasets = {
      'science/LSAR/RSLC/swaths/frequencyA/HH': createComplexDataset(image, [1, 1]),
    };
    const bytes = Buffer.from(await encodeHdf5(datasets, 'latest'));
    bytes.writeUInt32LE(4_000_001, bytes.indexOf('FAHD') + 8);
    expect((await discoverBlobs({ 'a.h5': bytes })).messages).toContain(
      "4,000,001 chunks in a dataset: Driftscope's limit is 4,000,000",
    );
  });
});

describe('parseXml', () => {
  it('reads attributes, entities and CDATA, and skips other markup', () => {
    const text = `<?xml version="1.0"?><!DOCTYPE A><!-- <b> --><A X = 'a>b' y="&quot;&#233;&#xE9;">
      <B/><c > 1 &amp;lt; 2 </c ><d><![CDATA[<&amp;>]]></d></A>`;
    expect(parseXml('a.xml', text)).toMatchObject({
      tag: 'a',
      attributes: { x: 'a>b', y: '"éé' },
      children: [{ tag: 'b' }, { tag: 'c', text: '1 &lt; 2' }, { tag: 'd', text: '<&amp;>' }],
    });
  });

  it.each(['', 'text', '<a>', '<a></b>', '<a/></>', '<a b></a>', '<a b="c></a>', '<a><!-- </a>'])(
    'rejects %j',
    (text) => expect(() => parseXml('a.xml', text)).toThrow('a.xml is not well-formed XML'),
  );
});

import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import type { FileContents } from './files';
import { createComplexDataset, encodeHdf5 } from './hdf5';
import {
  formatDimapHeader,
  formatEnviHeader,
  formatGammaHeader,
  formatGmtsarHeader,
  formatIsceXml,
  formatMosaicVrt,
  formatRawVrt,
  formatRoiPacHeader,
  formatSentinelAnnotation,
  formatUavsarHeader,
} from './headers';
import { encodeSamples, cropImage, extractComponent, toInt16, type TestImage } from './image';
import { MISSION_CONTAINERS } from './missions';
import { createZarrArray, createZnapFiles } from './zarr';
import { encodeTiff, type TiffOptions } from './tiff';

export async function encodeZip(contents: FileContents, level: number): Promise<Uint8Array> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), {
    level,
    useWebWorkers: false,
    zip64: true,
  });
  for (const [path, content] of Object.entries(contents))
    await writer.add(path, new Uint8ArrayReader(Buffer.from(content)));
  return writer.close();
}

export function createSafeFiles(
  image: TestImage,
  day = '2022-04-14',
  bursts: Parameters<typeof formatSentinelAnnotation>[2] = [],
): FileContents {
  return {
    [`${day}.SAFE/manifest.safe`]: '<XFDU/>',
    [`${day}.SAFE/annotation/s1a-iw1-slc-vv.xml`]: formatSentinelAnnotation(image, day, bursts),
    [`${day}.SAFE/measurement/s1a-iw1-slc-vv.tiff`]: encodeTiff({ ...image, sampleType: 'CInt16' }),
  };
}

/** SNAP's big-endian I and Q bands, in the data directory of `a.dim`. */
export function createSnapBands(image: TestImage, name: string): FileContents {
  const entries = ['i', 'q'].flatMap((prefix, index) => {
    const part = extractComponent(image, index);
    return [
      [`a.data/${prefix}_${name}.hdr`, formatEnviHeader(part, { 'byte order': 1 })],
      [`a.data/${prefix}_${name}.img`, encodeSamples(part, 'big')],
    ];
  });
  return Object.fromEntries(entries) as FileContents;
}

/** Two swaths of two bursts, as topsApp lays them out: the same names in each swath's directory. */
function createBurstMosaic(image: TestImage): FileContents {
  const [top, left] = [image.height >> 1, image.width >> 1];
  const bursts = [0, 1, 2, 3].map((index) => {
    const [row, column] = [index % 2 ? top : 0, index >> 1 ? left : 0];
    const to = {
      row,
      column,
      height: index % 2 ? image.height - top : top,
      width: index >> 1 ? image.width - left : left,
    };
    return {
      to,
      name: `burst_0${1 + (index % 2)}.slc`,
      directory: `reference/IW${1 + (index >> 1)}`,
      burst: cropImage(image, to),
    };
  });
  const sources = bursts.map(({ directory, name, to }) => ({
    path: `../${directory}/${name}.vrt`,
    to,
  }));
  const parts = bursts.flatMap(({ directory, name, burst }) => [
    [`${directory}/${name}.vrt`, formatRawVrt(burst, name)],
    [`${directory}/${name}`, encodeSamples(burst)],
  ]);
  return {
    'merged/a.slc.full.xml': formatIsceXml(image),
    'merged/a.slc.full.vrt': formatMosaicVrt(image, sources),
    ...Object.fromEntries(parts),
  };
}

const createTiffWriter = (options: TiffOptions) => (image: TestImage) => ({
  'a.tif': encodeTiff(image, options),
});
const NISAR_IMAGE = 'science/LSAR/RSLC/swaths/frequencyA/HH';

/** Each stores a complex image of whole numbers exactly. Its first file is the one to open. */
export const CONTAINERS = {
  ISCE: (image) => ({ 'a.slc.xml': formatIsceXml(image), 'a.slc': encodeSamples(image) }),
  ENVI: (image) => ({ 'a.hdr': formatEnviHeader(image), 'a.slc': encodeSamples(image) }),
  'raw VRT': (image) => ({
    'a.slc.vrt': formatRawVrt(image, 'a.slc', { ByteOrder: 'MSB' }),
    'a.slc': encodeSamples(image, 'big'),
  }),
  'mosaic VRT': createBurstMosaic,
  GAMMA: (image) => ({
    'a.slc.par': formatGammaHeader(image),
    'a.slc': encodeSamples(image, 'big'),
  }),
  ROI_PAC: (image) => ({ 'a.slc.rsc': formatRoiPacHeader(image), 'a.slc': encodeSamples(image) }),
  GMTSAR: (image) => ({
    'a.PRM': formatGmtsarHeader(toInt16(image)),
    'a.SLC': encodeSamples(toInt16(image)),
  }),
  UAVSAR: (image) => ({ 'a.ann': formatUavsarHeader(image), 'a_s1_1x1.slc': encodeSamples(image) }),
  'BEAM-DIMAP': (image) => ({
    'a.dim': formatDimapHeader('a', ['i_VV', 'q_VV']),
    ...createSnapBands(image, 'VV'),
  }),
  'TIFF strips': createTiffWriter({}),
  'BigTIFF tiles': createTiffWriter({ tile: 256, isBigTiff: true }),
  'TIFF Deflate': createTiffWriter({ tile: 256, compression: 'deflate' }),
  'TIFF LZW': createTiffWriter({ stripRows: 8, compression: 'lzw' }),
  'SAFE folder': (image) => createSafeFiles(image),
  'SAFE zip, stored': async (image) => ({ 'a.zip': await encodeZip(createSafeFiles(image), 0) }),
  'SAFE zip, deflated': async (image) => ({ 'a.zip': await encodeZip(createSafeFiles(image), 6) }),
  'HDF5 contiguous': async (image) => ({
    'a.h5': await encodeHdf5({ [NISAR_IMAGE]: createComplexDataset(image) }),
  }),
  'HDF5 gzip': async (image) => {
    const chunks = [image.height, image.width].map((side) => Math.min(256, Math.ceil(side / 3)));
    return { 'a.h5': await encodeHdf5({ [NISAR_IMAGE]: createComplexDataset(image, chunks) }) };
  },
  ...MISSION_CONTAINERS,
  Zarr: (image) => createZarrArray('a.zarr', image, { version: 3, chunkSide: 512 }),
  ZNAP: (image) => createZnapFiles(image),
} satisfies Record<string, (image: TestImage) => FileContents | Promise<FileContents>>;

export type ContainerName = keyof typeof CONTAINERS;
export const CONTAINER_NAMES = Object.keys(CONTAINERS) as ContainerName[];

import { gzipSync } from 'node:zlib';
import type { ByteOrder } from '../../../src/model/sample-type';
import type { FileContents } from './files';
import { cropImage, encodeSamples, extractComponent, type TestImage } from './image';

const TYPE_NAMES = {
  CFloat32: ['c8', 'complex64'],
  Float32: ['f4', 'float32'],
  Float64: ['f8', 'float64'],
  Int16: ['i2', 'int16'],
} as const;

export interface ZarrOptions {
  readonly version: 2 | 3;
  readonly chunkSide: number;
  readonly byteOrder?: ByteOrder;
  readonly isCompressed?: boolean;
  readonly attributes?: object;
}

/** One array, written without zarrita. Its metadata come first, and its last chunk last. */
export function createZarrArray(
  directory: string,
  image: TestImage,
  options: ZarrOptions,
): FileContents {
  const { version, byteOrder = 'little', isCompressed, attributes = {} } = options;
  const [code, typeName] = TYPE_NAMES[image.sampleType as keyof typeof TYPE_NAMES];
  const shape = [image.height, image.width];
  const [height, width] = shape.map((side) => Math.min(side, options.chunkSide));
  const metadata =
    version === 2
      ? {
          '.zarray': {
            zarr_format: 2,
            shape,
            chunks: [height, width],
            dtype: (byteOrder === 'big' ? '>' : '<') + code,
            order: 'C',
            fill_value: null,
            filters: null,
            compressor: isCompressed ? { id: 'gzip' } : null,
          },
          '.zattrs': attributes,
        }
      : {
          'zarr.json': {
            zarr_format: 3,
            node_type: 'array',
            shape,
            data_type: typeName,
            chunk_grid: { name: 'regular', configuration: { chunk_shape: [height, width] } },
            chunk_key_encoding: { name: 'default' },
            fill_value: code === 'c8' ? [0, 0] : 0,
            codecs: [
              { name: 'bytes', configuration: { endian: byteOrder } },
              ...(isCompressed ? [{ name: 'gzip', configuration: { level: 1 } }] : []),
            ],
            attributes,
          },
        };
  const contents: Record<string, string | Uint8Array> = {};
  for (const [name, value] of Object.entries(metadata))
    contents[`${directory}/${name}`] = JSON.stringify(value);
  for (let row = 0; row < image.height; row += height) {
    for (let column = 0; column < image.width; column += width) {
      const bytes = encodeSamples(cropImage(image, { row, column, height, width }), byteOrder);
      const key =
        version === 2 ? `${row / height}.${column / width}` : `c/${row / height}/${column / width}`;
      contents[`${directory}/${key}`] = isCompressed ? gzipSync(bytes) : bytes;
    }
  }
  return contents;
}

export function createZnapFiles(image: TestImage, name = 'VV'): FileContents {
  const [real, imaginary] = ['i', 'q'].map((prefix, part) =>
    createZarrArray(`a.znap/${prefix}_${name}`, extractComponent(image, part), {
      version: 2,
      chunkSide: 512,
      byteOrder: 'big',
    }),
  );
  return {
    'a.znap/.zgroup': '{"zarr_format":2}',
    'a.znap/.zattrs': '{"znap_format":"0.1"}',
    ...real,
    ...imaginary,
  };
}

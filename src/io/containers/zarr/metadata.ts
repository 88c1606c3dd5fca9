// Reads the metadata of a Zarr 2 or Zarr 3 node into one form.

import { z } from 'zod';
import { type ByteOrder, SAMPLE_TYPES, type SampleType } from '../../../model/sample-type';
import { readJson } from '../../headers/json';
import type { FileSet } from '../../sources/file-set';
import { getBaseName, joinPath } from '../../sources/paths';
import { findMetadataFile } from './locate';

const attributesSchema = z.record(z.string(), z.unknown());
const shapeSchema = z.array(z.int().nonnegative());
const chunksSchema = z.array(z.int().positive());
const codecSchema = z.object({
  name: z.string(),
  configuration: z.object({ endian: z.enum(['little', 'big']).optional() }).optional(),
});

const version2Schema = z.object({
  shape: shapeSchema,
  chunks: chunksSchema,
  dtype: z.unknown(),
  order: z.enum(['C', 'F']),
  compressor: z.unknown().optional(),
  filters: z.array(z.unknown()).nullish(),
  fill_value: z.unknown().optional(),
  dimension_separator: z.enum(['.', '/']).default('.'),
});

const version3Schema = z.discriminatedUnion('node_type', [
  z.object({ node_type: z.literal('group'), attributes: attributesSchema.default({}) }),
  z.object({
    node_type: z.literal('array'),
    attributes: attributesSchema.default({}),
    shape: shapeSchema,
    data_type: z.unknown(),
    fill_value: z.unknown().optional(),
    dimension_names: z.array(z.string().nullable()).nullish(),
    chunk_grid: z.object({ configuration: z.object({ chunk_shape: chunksSchema }) }),
    chunk_key_encoding: z.object({
      name: z.enum(['default', 'v2']),
      configuration: z.object({ separator: z.enum(['.', '/']).optional() }).optional(),
    }),
    codecs: z.array(
      codecSchema.extend({
        configuration: z
          .object({
            ...codecSchema.shape.configuration.unwrap().shape,
            codecs: z.array(codecSchema).optional(),
          })
          .optional(),
      }),
    ),
  }),
]);

export interface ZarrArray {
  readonly shape: readonly number[];
  /** The shape that one file holds: a chunk, or a shard. */
  readonly fileShape: readonly number[];
  readonly dimensions: readonly (string | null)[];
  /** Undefined for text, times, Booleans and 64-bit integers. */
  readonly sampleType?: SampleType;
  readonly byteOrder: ByteOrder;
  readonly fillValue: unknown;
  /** Set if the files hold plain samples in row-major order. Gives the name of a chunk's file. */
  readonly formatPlainKey?: (position: readonly number[]) => string;
}

export interface ZarrNode {
  readonly path: string;
  readonly attributes: Readonly<Record<string, unknown>>;
  readonly array?: ZarrArray;
}

/** From a Zarr 3 name such as `int16` or `complex64`. */
function findSampleType(name: unknown): SampleType | undefined {
  if (name === 'complex64' || name === 'complex128')
    return name === 'complex64' ? 'CFloat32' : 'CFloat64';
  return (Object.keys(SAMPLE_TYPES) as SampleType[]).find(
    (type) => SAMPLE_TYPES[type].component === name && !SAMPLE_TYPES[type].isComplex,
  );
}

const TYPE_KINDS: Readonly<Record<string, string>> = {
  i: 'int',
  u: 'uint',
  f: 'float',
  c: 'complex',
};

/** Undefined if `path` is neither a group nor an array. */
export async function readNode(files: FileSet, path: string): Promise<ZarrNode | undefined> {
  const metadataPath = await findMetadataFile(files, path);
  if (metadataPath === undefined) return undefined;
  const readFile = async <T>(name: string, schema: z.ZodType<T>) =>
    readJson(await files.open(joinPath(path, name)), schema, joinPath(getBaseName(path), name));

  if (getBaseName(metadataPath) === 'zarr.json') {
    const node = await readFile('zarr.json', version3Schema);
    if (node.node_type === 'group') return { path, attributes: node.attributes };
    const { codecs, chunk_key_encoding: encoding } = node;
    const prefix = encoding.name === 'default' ? ['c'] : [];
    const separator = encoding.configuration?.separator ?? (prefix.length > 0 ? '/' : '.');
    const isPlain = codecs.length === 1 && codecs[0].name === 'bytes';
    const bytesCodec = codecs
      .flatMap((codec) => codec.configuration?.codecs ?? codec)
      .find(({ name }) => name === 'bytes');
    const array: ZarrArray = {
      shape: node.shape,
      fileShape: node.chunk_grid.configuration.chunk_shape,
      dimensions: node.dimension_names ?? [],
      sampleType: findSampleType(node.data_type),
      byteOrder: bytesCodec?.configuration?.endian ?? 'little',
      fillValue: node.fill_value,
      formatPlainKey: isPlain ? (position) => [...prefix, ...position].join(separator) : undefined,
    };
    return { path, attributes: node.attributes, array };
  }

  const hasAttributes = await files.getKind(joinPath(path, '.zattrs'));
  const attributes = hasAttributes ? await readFile('.zattrs', attributesSchema) : {};
  if (getBaseName(metadataPath) === '.zgroup') return { path, attributes };
  const node = await readFile('.zarray', version2Schema);
  const [, order, kind, size] = /^([<>|])([iufc])(\d+)$/.exec(String(node.dtype)) ?? [];
  const isPlain = !node.compressor && !node.filters?.length && node.order === 'C';
  const array: ZarrArray = {
    shape: node.shape,
    fileShape: node.chunks,
    dimensions: z.array(z.string()).catch([]).parse(attributes['_ARRAY_DIMENSIONS']),
    sampleType: findSampleType(`${TYPE_KINDS[kind]}${8 * Number(size)}`),
    byteOrder: order === '>' ? 'big' : 'little',
    fillValue: node.fill_value,
    formatPlainKey: isPlain ? (position) => position.join(node.dimension_separator) : undefined,
  };
  return { path, attributes, array };
}

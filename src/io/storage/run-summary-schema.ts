import type { RadarGeometry } from '../../model/radar-geometry';
import { z } from 'zod';
import { SUMMARY_FORMAT, SUMMARY_VERSION } from '../writers/run-summary';
import type { RasterInfo } from '../../model/raster';
import { SAMPLE_TYPES, type SampleType } from '../../model/sample-type';
import { postprocessOptionsSchema } from '../../model/postprocess-options';
import { paramsSchema } from './run-config-schema';
import { createPairSchema } from './pair-schema';

const number = z.number();
const positive = z.int().positive();
const numbers = z.array(number).readonly();

const geolocation = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('transform'),
    crs: z.string(),
    transform: z.tuple([number, number, number, number, number, number]).readonly(),
    groundSpacingMetres: createPairSchema(number).optional(),
  }),
  z
    .object({
      kind: z.literal('grid'),
      rows: numbers,
      columns: numbers,
      latitudes: numbers,
      longitudes: numbers,
    })
    .refine(({ rows, columns, latitudes, longitudes }) =>
      [latitudes, longitudes].every(({ length }) => length === rows.length * columns.length),
    ),
]);

const vector = z.tuple([number, number, number]).readonly();
/** Loose, so that the optional keys of each mission are kept. */
const radarGeometrySchema: z.ZodType<RadarGeometry> = z.looseObject({
  orbit: z.looseObject({
    epochMs: number,
    stateVectors: z.array(z.object({ seconds: number, position: vector, velocity: vector })).min(2),
  }),
  firstLineSeconds: number,
  lineIntervalSeconds: number,
  nearRangeMetres: number,
  rangeSpacingMetres: number,
  lookSide: z.enum(['left', 'right']),
});

const image = z.object({
  name: z.string(),
  format: z.string(),
  width: positive,
  height: positive,
  sampleType: z.enum(Object.keys(SAMPLE_TYPES) as SampleType[]),
  byteOrder: z.enum(['little', 'big']),
  date: z.string().optional(),
  spacingMetres: createPairSchema(number).optional(),
  rangeSpacingMetres: number.optional(),
  unknownSpacingReason: z.string().optional(),
  incidenceDegrees: number.optional(),
  centreRangeMetres: number.optional(),
  noData: number.optional().catch(undefined),
  geolocation: geolocation.optional(),
  radar: radarGeometrySchema.optional().catch(undefined),
}) satisfies z.ZodType<RasterInfo>;

/** What reading results back needs of `NAME.json`. */
export const RUN_SUMMARY = {
  format: SUMMARY_FORMAT,
  version: SUMMARY_VERSION,
  noun: 'the summary of a Driftscope run',
  schema: z.object({
    params: paramsSchema,
    grid: z.object({
      kind: z.literal('grid'),
      window: createPairSchema(positive),
      start: createPairSchema(z.int()),
      skip: createPairSchema(positive),
      count: createPairSchema(positive),
    }),
    gross: z.object({ constant: createPairSchema(number).optional() }),
    processing: z.object({ steps: postprocessOptionsSchema }).optional(),
    inputs: z.object({ reference: image, secondary: image }),
  }),
};

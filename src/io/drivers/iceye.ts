// Metadata and orientation of ICEYE's cloud-optimised GeoTIFFs.

import { z } from 'zod';
import { InputError } from '../../core/errors';
import type { RasterPlan } from '../datasets/descriptor';
import { planTransposedImage } from '../datasets/derived-plans';
import { createGridGeolocation, WGS84 } from '../datasets/geolocation';
import { parseDate, parseEpochMs, parseSecondsSince } from '../headers/dates';
import type { Geolocation, RasterInfo } from '../../model/raster';
import type { GdalMetadata } from './tiff';
import { decodeEntities } from '../headers/xml';
import { describeZeroDopplerImage } from './zero-doppler';

/** How far, in pixels, the annotated times and ranges may be from spanning the image. */
const MAX_EXTENT_ERROR = 2.5;
const PRODUCT_NAME_PATTERN = /^ICEYE_.*\.tiff?$/i;

const numberOrNaN = z.number().catch(NaN);
const numbersSchema = z.array(z.number());
const propertiesSchema = z.object({
  start_datetime: z.string().optional(),
  'sar:observation_direction': z.enum(['left', 'right']),
  'sar:pixel_spacing_azimuth': z.number().optional(),
  'sar:pixel_spacing_range': z.number().optional(),
  'sar:polarizations': z.array(z.string()).optional(),
  'view:incidence_angle': z.number().optional(),
  'iceye:orientation': z.enum(['shadows-down']).optional(),
  'iceye:zero_doppler_start_datetime': z.string().optional(),
  'iceye:zero_doppler_end_datetime': z.string().optional(),
  'iceye:processing_prf': numberOrNaN,
  'iceye:range_near': numberOrNaN,
  'iceye:range_far': numberOrNaN,
  'iceye:average_scene_height': numberOrNaN,
  'iceye:orbit_states': z
    .array(z.object({ time: z.string(), position: numbersSchema, velocity: numbersSchema }))
    .catch([]),
  'proj:code': z.unknown().optional(),
  'proj:shape': numbersSchema.optional().catch(undefined),
  'proj:transform': numbersSchema.length(6).optional().catch(undefined),
  'iceye:amplitude_mapping': z
    .object({
      function: z.literal('power'),
      parameters: z.object({ exponent: z.number().positive() }),
    })
    .optional(),
});
type IceyeProperties = z.infer<typeof propertiesSchema>;

/** The STAC properties that ICEYE embeds in its COGs, escaped twice. */
export function parseIceyeProperties(
  fileName: string,
  metadata: GdalMetadata,
): IceyeProperties | undefined {
  const text = metadata('ICEYE_PROPERTIES');
  if (text === undefined) {
    // Opened as a plain TIFF, it would have its axes swapped and its amplitude compressed.
    if (PRODUCT_NAME_PATTERN.test(fileName))
      throw new InputError(
        `${fileName} is named as an ICEYE product but has no ICEYE_PROPERTIES, so its orientation is unknown. ` +
          'Open the original file, or rename this one if its rows are already azimuth.',
      );
    return undefined;
  }
  try {
    return propertiesSchema.parse(JSON.parse(decodeEntities(text)));
  } catch (error) {
    const detail = error instanceof z.ZodError ? error.issues[0].path.join('.') : 'not JSON';
    throw new InputError(
      `${fileName} has ICEYE_PROPERTIES that Driftscope cannot interpret (${detail}). ` +
        'Convert it to a complex GeoTIFF with SNAP.',
      { cause: error },
    );
  }
}

/** The power that restores the amplitude. The mapping's constant factor does not affect offsets. */
export function getAmplitudeExponent(properties: IceyeProperties | undefined): number {
  return 1 / (properties?.['iceye:amplitude_mapping']?.parameters.exponent ?? 1);
}

/** The corners of the stored image, by the affine approximation that ICEYE gives for it. */
function locateCorners(
  { height, width }: RasterInfo,
  properties: IceyeProperties,
): Geolocation | undefined {
  const { 'proj:transform': transform, 'proj:shape': shape, 'proj:code': crs } = properties;
  if (!transform || crs !== WGS84 || shape?.join() !== `${height},${width}`) return undefined;
  const [x, columnX, rowX, y, columnY, rowY] = transform;
  return createGridGeolocation(
    [0, height].flatMap((row) =>
      [0, width].map((column) => ({
        row: row - 0.5,
        column: column - 0.5,
        latitude: y + column * columnY + row * rowY,
        longitude: x + column * columnX + row * rowX,
      })),
    ),
  );
}

/**
 * ICEYE stores images "shadows down": range increases with the row, and azimuth runs along the
 * columns, backwards when looking left. The result has azimuth in rows and range in columns.
 */
export function orientIceyeImage(source: RasterPlan, properties: IceyeProperties): RasterPlan {
  const lookSide = properties['sar:observation_direction'];
  const { geolocation: stored } = source.info;
  const geolocation = stored?.kind === 'grid' ? stored : locateCorners(source.info, properties);
  const { info, layout } = planTransposedImage(
    { ...source, info: { ...source.info, geolocation } },
    lookSide === 'left',
  );
  const firstLineTime = properties['iceye:zero_doppler_start_datetime'];
  const lineInterval = 1 / properties['iceye:processing_prf'];
  const nearRange = properties['iceye:range_near'];
  const swathMetres = properties['iceye:range_far'] - nearRange;
  const rangeSpacing = properties['sar:pixel_spacing_range'] ?? NaN;
  const epochMs = parseEpochMs(firstLineTime);
  const duration =
    parseSecondsSince(properties['iceye:zero_doppler_end_datetime'], epochMs) -
    parseSecondsSince(firstLineTime, epochMs);
  // A crop keeps the times and ranges of the whole image, so its orbit would misplace it.
  const isWhole =
    Math.abs(duration / lineInterval - info.height) < MAX_EXTENT_ERROR &&
    Math.abs(swathMetres / rangeSpacing - info.width) < MAX_EXTENT_ERROR;
  const image = {
    ...info,
    format: 'ICEYE COG',
    date: parseDate(properties.start_datetime),
    acquisition: { polarisation: properties['sar:polarizations']?.[0] },
  };
  const header = {
    stateVectors: isWhole ? properties['iceye:orbit_states'] : [],
    firstLineTime,
    lineInterval,
    nearRange,
    rangeSpacing,
    lookSide,
    sceneHeight: properties['iceye:average_scene_height'],
    azimuthSpacing: properties['sar:pixel_spacing_azimuth'],
    incidenceDegrees: properties['view:incidence_angle'],
  };
  return { info: describeZeroDopplerImage(image, header), layout };
}

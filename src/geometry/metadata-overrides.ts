import { z } from 'zod';
import { InputError, getErrorMessage } from '../core/errors';
import { computeKnownGroundSpacing, computeSlantSpacing } from './units';
import { formatAcquisitionTime, parseAcquisitionTime } from '../model/acquisition-time';
import type { ImagePair, ImageRole, Raster, RasterInfo } from '../model/raster';
import { checkPairSampling } from './alignment';

export const SPACING_LIMITS = { min: 0.001, max: 100_000 };
export const INCIDENCE_LIMITS = { min: 1, max: 89 };

const spacingSchema = z.number().min(SPACING_LIMITS.min).max(SPACING_LIMITS.max);
const dateSchema = z.string().transform((text, context) => {
  try {
    return formatAcquisitionTime(parseAcquisitionTime(text, 'it'));
  } catch (error) {
    context.addIssue(getErrorMessage(error).replace(/\.$/, ''));
    return z.NEVER;
  }
});

export const metadataOverridesSchema = z.strictObject({
  /** Ground azimuth and slant range, in metres. */
  spacing: z.strictObject({ azimuth: spacingSchema, range: spacingSchema }).optional(),
  /** Degrees from the vertical. */
  incidence: z.number().min(INCIDENCE_LIMITS.min).max(INCIDENCE_LIMITS.max).optional(),
  /** ISO 8601, with or without a time. */
  referenceDate: dateSchema.optional(),
  secondaryDate: dateSchema.optional(),
  nodata: z.number().optional(),
});

/** Metadata that the user gives for a pair. Each key is also a flag of `driftscope run`. */
export type MetadataOverrides = z.infer<typeof metadataOverridesSchema>;
export type OverrideKey = keyof MetadataOverrides;
export const OVERRIDE_KEYS = metadataOverridesSchema.keyof().options;

/** Omits undefined values, so that the result can be spread over other overrides. */
export function pickOverrides(source: MetadataOverrides): MetadataOverrides {
  return Object.fromEntries(
    OVERRIDE_KEYS.filter((key) => source[key] !== undefined).map((key) => [key, source[key]]),
  );
}

/** The values that `info` has for the keys that apply to `role`. */
export function readMetadata(info: RasterInfo, role: ImageRole): MetadataOverrides {
  return pickOverrides({
    spacing: info.spacingMetres,
    incidence: info.incidenceDegrees,
    [`${role}Date`]: info.date && formatAcquisitionTime(info.date),
    nodata: info.noData,
  });
}

/**
 * The one function through which the CLI, the web app and the library change an image's metadata.
 * A geocoded image ignores `spacing`: its geotransform determines the size of a pixel.
 */
export function applyOverrides(
  info: RasterInfo,
  role: ImageRole,
  overrides: MetadataOverrides,
): RasterInfo {
  const parsed = metadataOverridesSchema.safeParse(overrides);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw new InputError(`${['metadata', ...path].join('.')} is invalid (${message}).`);
  }
  const { incidence, nodata, [`${role}Date` as const]: date } = parsed.data;
  // Another incidence does not change the ground spacing of a ground-range product.
  const spacing =
    parsed.data.spacing ??
    (info.isGroundRange && computeSlantSpacing(computeKnownGroundSpacing(info), incidence));
  return {
    ...info,
    ...(spacing && info.geolocation?.kind !== 'transform' && { spacingMetres: spacing }),
    ...(incidence !== undefined && { incidenceDegrees: incidence }),
    ...(date !== undefined && { date: parseAcquisitionTime(date, `${role}Date`) }),
    ...(nodata !== undefined && { noData: nodata }),
  };
}

/** Returns the same samples with the metadata of `overrides`. Throws for an invalid value. */
export function overrideMetadata(images: ImagePair, overrides: MetadataOverrides): ImagePair {
  // One spacing for both images would hide that the files are sampled differently.
  checkPairSampling(images.reference.info, images.secondary.info);
  const overrideRaster = (role: ImageRole) =>
    replaceInfo(images[role], applyOverrides(images[role].info, role, overrides));
  return {
    ...images,
    reference: overrideRaster('reference'),
    secondary: overrideRaster('secondary'),
  };
}

/** The same samples with other metadata. */
export function replaceInfo(raster: Raster, info: RasterInfo): Raster {
  return {
    ...raster,
    info,
    read: raster.read.bind(raster),
    readEarly: raster.readEarly?.bind(raster),
  };
}

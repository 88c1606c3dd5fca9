import { pair, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatAcquisitionTime, parseAcquisitionTime } from '../../model/acquisition-time';
import {
  INCIDENCE_LIMITS,
  OVERRIDE_KEYS,
  SPACING_LIMITS,
  type MetadataOverrides,
  type OverrideKey,
} from '../../geometry/metadata-overrides';
import { createDecimalFlag, type Flag } from './flags';

function parseSpacing(text: string, spelling: string): AxisPair {
  const { min, max } = SPACING_LIMITS;
  const values = text.split(',').map(Number);
  if (values.length === 2 && values.every((value) => value >= min && value <= max))
    return pair(values[0], values[1]);
  throw new InputError(
    `${spelling} must be AZ,RG: two numbers from ${min} to ${max} metres, such as 13.9,2.33, not ${JSON.stringify(text)}.`,
  );
}

function parseNoData(text: string, spelling: string): number | undefined {
  // NaN samples are always no-data.
  if (/^nan$/i.test(text)) return undefined;
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new InputError(`${spelling} must be a finite number, not ${JSON.stringify(text)}.`);
}

function parseDateFlag(text: string, spelling: string): string {
  return formatAcquisitionTime(parseAcquisitionTime(text, spelling));
}

export const METADATA_FLAGS: { readonly [Key in OverrideKey]: Flag<MetadataOverrides[Key]> } = {
  spacing: {
    spellings: ['--spacing'],
    placeholder: 'AZ,RG',
    help: 'Ground azimuth and slant range spacing, in metres.',
    read: parseSpacing,
  },
  incidence: {
    ...createDecimalFlag(
      ['--incidence'],
      INCIDENCE_LIMITS.min,
      INCIDENCE_LIMITS.max,
      'The incidence angle, in degrees from the vertical.',
    ),
    placeholder: 'DEG',
  },
  referenceDate: {
    spellings: ['--reference-date'],
    placeholder: 'DATE',
    help: 'ISO 8601, with or without a time: 2022-04-14 or 2022-04-14T10:22:05 (UTC).',
    read: parseDateFlag,
  },
  secondaryDate: {
    spellings: ['--secondary-date'],
    placeholder: 'DATE',
    help: 'The same, for the secondary.',
    read: parseDateFlag,
  },
  nodata: {
    spellings: ['--nodata'],
    placeholder: 'V',
    help: 'A fill value that the headers do not declare.',
    read: parseNoData,
  },
};

/** A value as its flag takes it. */
export function formatOverride(value: NonNullable<MetadataOverrides[OverrideKey]>): string {
  return typeof value === 'object' ? `${value.azimuth},${value.range}` : String(value);
}

/** The command-line arguments that give `overrides`. */
export function formatMetadataArguments(overrides: MetadataOverrides = {}): string[] {
  return OVERRIDE_KEYS.flatMap((key) => {
    const value = overrides[key];
    return value === undefined ? [] : [METADATA_FLAGS[key].spellings[0], formatOverride(value)];
  });
}

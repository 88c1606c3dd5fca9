import { z } from 'zod';
import { hasTimeOfDay } from '../../model/acquisition-time';
import {
  metadataOverridesSchema,
  OVERRIDE_KEYS,
  pickOverrides,
  readMetadata,
  type MetadataOverrides,
  type OverrideKey,
} from '../../geometry/metadata-overrides';
import { IMAGE_ROLES, type PairInfo, type RasterInfo } from '../../model/raster';
import {
  formatMetadataArguments,
  formatOverride,
  METADATA_FLAGS,
} from '../command-line/metadata-flags';

export const savedMetadataSchema = metadataOverridesSchema.extend({
  /** Identifies the pair that the values were entered for. Absent from hand-written files. */
  savedFor: z.strictObject({ reference: z.string(), secondary: z.string() }).optional(),
});

/** The `metadata` key of a parameters file. */
export type SavedMetadata = z.infer<typeof savedMetadataSchema>;

export interface ResolvedOverrides {
  readonly overrides: MetadataOverrides;
  /** Every value of a file that is replaced, and every saved value that is used or ignored. */
  readonly notes: string[];
}

const DATE_KEYS: readonly OverrideKey[] = ['referenceDate', 'secondaryDate'];

function identifyImage({ name, height, width, date }: RasterInfo): string {
  return `${name}, ${height} x ${width}, ${date?.slice(0, 10) ?? 'no date'}`;
}

/** What `edited` changes in the metadata of `files`, or undefined if nothing. */
export function createSavedMetadata(files: PairInfo, edited: PairInfo): SavedMetadata | undefined {
  const [reference, secondary] = IMAGE_ROLES.map((role) => {
    const [before, after] = [readMetadata(files[role], role), readMetadata(edited[role], role)];
    const changedKeys = OVERRIDE_KEYS.filter(
      (key) => JSON.stringify(after[key]) !== JSON.stringify(before[key]),
    );
    return pickOverrides(Object.fromEntries(changedKeys.map((key) => [key, after[key]])));
  });
  // Units use the reference's spacing and incidence, so the secondary's must not replace them.
  const overrides = pickOverrides({
    nodata: secondary.nodata,
    ...reference,
    secondaryDate: secondary.secondaryDate,
  });
  if (Object.keys(overrides).length === 0) return undefined;
  const savedFor = {
    reference: identifyImage(files.reference),
    secondary: identifyImage(files.secondary),
  };
  return { ...overrides, savedFor };
}

/** Describes the first value in `files` that `overrides[key]` contradicts. */
function describeConflict(files: PairInfo, overrides: MetadataOverrides, key: OverrideKey) {
  const value = overrides[key];
  for (const role of IMAGE_ROLES) {
    const fileValue = readMetadata(files[role], role)[key];
    if (value === undefined || fileValue === undefined) continue;
    const [text, fileText] = [formatOverride(value), formatOverride(fileValue)];
    const addsTimeOfDay =
      DATE_KEYS.includes(key) && !hasTimeOfDay(files[role].date) && text.startsWith(fileText);
    if (text !== fileText && !addsTimeOfDay) return `${fileText} in ${files[role].name}`;
  }
  return undefined;
}

/**
 * Combines explicit overrides with those of a parameters file. Explicit values always apply, and so
 * do saved ones on the pair that they were saved for. On any other pair a saved value applies only
 * if the files do not contradict it, and dates that were saved for another pair never apply.
 */
export function resolveOverrides(
  files: PairInfo,
  explicit: MetadataOverrides,
  saved: SavedMetadata = {},
  { isPairList = false } = {},
): ResolvedOverrides {
  const { savedFor } = saved;
  const isSavedPair =
    !isPairList && IMAGE_ROLES.every((role) => savedFor?.[role] === identifyImage(files[role]));
  const hasForeignDates =
    isPairList ||
    savedFor !== undefined ||
    DATE_KEYS.some((key) => explicit[key] === undefined && describeConflict(files, saved, key));
  const overrides = pickOverrides(explicit);
  const notes: string[] = [];
  for (const key of OVERRIDE_KEYS) {
    const isSaved = explicit[key] === undefined;
    const value = explicit[key] ?? saved[key];
    if (value === undefined) continue;
    const subject = isSaved
      ? `metadata.${key} (${formatOverride(value)}) of the parameters file`
      : formatMetadataArguments({ [key]: value }).join(' ');
    const conflict = describeConflict(files, { [key]: value }, key);
    const isForeignDate = DATE_KEYS.includes(key) && hasForeignDates;
    if (key === 'spacing' && files.reference.geolocation?.kind === 'transform') {
      notes.push(`${subject} is ignored: a geocoded image has its spacing in its geotransform.`);
      delete overrides.spacing;
    } else if (isSaved && !isSavedPair && (conflict || isForeignDate)) {
      const reason = conflict ? `it differs from ${conflict}` : 'it belongs to another pair';
      const remedy = isPairList ? '' : ` ${METADATA_FLAGS[key].spellings[0]} applies it.`;
      notes.push(`${subject} is ignored: ${reason}.${remedy}`);
    } else {
      Object.assign(overrides, { [key]: value });
      if (conflict) notes.push(`${subject} replaces ${conflict}.`);
      else if (isSaved) notes.push(`${subject} is used.`);
    }
  }
  return { overrides, notes };
}

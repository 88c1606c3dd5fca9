import { InputError } from '../../core/errors';
import { DEM_DATUMS, MAX_HEIGHT, MIN_HEIGHT, type TerrainChoice } from '../../model/terrain';
import { getBaseName } from '../sources/paths';
import { createChoiceFlag, createDecimalFlag, createListFlag, type FlagValues } from './flags';

const ANY_COUNT = { min: 1, max: Infinity };

export const TERRAIN_FLAGS = {
  dem: createListFlag(
    ['--dem'],
    'FILE...',
    'A DEM: GeoTIFF tiles or their directory, a VRT or an ISCE file.',
    ANY_COUNT,
    (paths) => paths,
  ),
  demHeight: createDecimalFlag(
    ['--dem-height'],
    MIN_HEIGHT,
    MAX_HEIGHT,
    'One height in metres, for a flat scene. It is above the ellipsoid, or above sea level with --dem-datum geoid.',
  ),
  demDatum: createChoiceFlag(
    ['--dem-datum'],
    DEM_DATUMS,
    false,
    'The vertical datum of the heights. Required if neither the DEM’s metadata nor its name states it.',
  ),
  prior: createListFlag(
    ['--prior'],
    'FILE...',
    'A velocity map to centre the search on: GeoTIFF or NetCDF, from ITS_LIVE or Driftscope.',
    ANY_COUNT,
    (paths) => paths,
  ),
  orbit: createListFlag(
    ['--orbit'],
    'PATH...',
    'Sentinel-1 .EOF files, or their directory. Default: the annotation’s orbit.',
    ANY_COUNT,
    (paths) => paths,
  ),
};

/** The terrain that the flags choose, or else `saved`, that of a parameters file. */
export function parseTerrainFlags(
  { dem, demHeight, demDatum: datum }: FlagValues<typeof TERRAIN_FLAGS>,
  saved?: TerrainChoice,
): TerrainChoice | undefined {
  if (dem && demHeight !== undefined) throw new InputError('Give one of --dem and --dem-height.');
  if (demHeight !== undefined) return { height: demHeight, datum };
  if (dem) {
    // The web app saves the names of the files, but cannot know their directory.
    const isSavedDem =
      saved &&
      'files' in saved &&
      dem.every((path) => saved.files.some((name) => getBaseName(name) === getBaseName(path)));
    return { files: dem, datum: datum ?? (isSavedDem ? saved.datum : undefined) };
  }
  if (datum && !saved)
    throw new InputError('--dem-datum describes a DEM. Add --dem FILE or --dem-height M.');
  return saved && { ...saved, datum: datum ?? saved.datum };
}

export function formatTerrainArguments(choice: TerrainChoice | undefined): string[] {
  if (!choice) return [];
  return [
    ...('files' in choice
      ? ['--dem', ...choice.files.map((path) => path.replace(/^-/, './-'))]
      : ['--dem-height', String(choice.height)]),
    ...(choice.datum ? ['--dem-datum', choice.datum] : []),
  ];
}

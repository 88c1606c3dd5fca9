// What the names of DEM and orbit files tell.
import type { DemDatum } from '../../model/terrain';
import { getBaseName } from '../sources/paths';

/** In order: a stated conversion counts before the product that was converted. */
const NAME_PATTERNS: readonly (readonly [RegExp, DemDatum | undefined])[] = [
  [/ellips|\.wgs84(\.|$)|^output_\w+_E\./i, 'ellipsoid'],
  [/geoid|egm_?(96|2008|08)/i, 'geoid'],
  // This may name the horizontal or the vertical datum.
  [/wgs_?84/i, undefined],
  [/^TDM1_DEM|^SETSM_|arcticdem|^rema[_.-]|_\d+m_v\d\.\d_dem\./i, 'ellipsoid'],
  [
    /^(Copernicus_DSM|NASADEM|ASTGTM|ALPSMLC|srtm_\d\d_\d\d\.|output_(COP|SRTM|NASADEM|AW3D))/i,
    'geoid',
  ],
  [/^[ns]\d\d_?[ew]\d{3}(_\darc_v\d)?\.|^demLat_\w+\.dem(\.|$)/i, 'geoid'],
];
const DEM_WORD =
  /(?<![a-z])(dem|dsm|dtm|srtm|elevation|terrain|topo|cop_?[39]0|glo-?[39]0)(?![a-z])/i;

export function findDatumInName(path: string): DemDatum | undefined {
  return NAME_PATTERNS.find(([pattern]) => pattern.test(getBaseName(path)))?.[1];
}

export function hasDemName(path: string): boolean {
  // A terrain-corrected or ellipsoid-corrected raster is an image.
  if (/correct/i.test(getBaseName(path))) return false;
  return DEM_WORD.test(getBaseName(path)) || findDatumInName(path) !== undefined;
}

export function isOrbitFileName(path: string): boolean {
  return /\.eof(\.zip)?$/i.test(path);
}

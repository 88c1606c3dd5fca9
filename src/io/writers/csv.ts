import { toMapCoordinates } from '../../geometry/geotransform';
import { QUALITY_FLAG_NAMES } from '../../model/quality-flags';
import type { PostprocessOptions } from '../../model/postprocess-options';
import { pair, type AxisPair } from '../../core/axes';
import { CsvEncoder } from '../../core/csv-encoder';
import { windowCentre } from '../../model/window-grid';
import { isGeographicCrs } from '../../geometry/crs';
import { tryCreateSensorModel } from '../../geometry/sensor-model';
import { INVALID_POSITION } from '../tables/points';
import { computeUnitBasis, flattenUnitBasis } from '../../geometry/unit-basis';
import { buildContents, type ExportProduct } from './export-product';
import { formatIdentifier, type Band, type OutputFile } from './output-file';
import { getPointNames } from '../../model/run-config';

/** Such as `east_velocity_km_per_day`. */
export function formatHeading({ name, unit }: Pick<Band, 'name' | 'unit'>): string {
  return formatIdentifier(`${name} ${unit}`);
}

/** NaN for `INVALID_POSITION`, the placeholder of a point that has no pixel. */
function maskInvalidCentre(centre: AxisPair): AxisPair {
  return Math.abs(centre.azimuth - INVALID_POSITION.azimuth) < 1 ? pair(NaN) : centre;
}

/** The steps with a count instead of the regions' vertices. The run summary has the full record. */
function summariseSteps({ regions, ...steps }: PostprocessOptions = {}): string {
  return JSON.stringify({ steps: { ...steps, regionCount: regions?.length } });
}

/** `NAME.csv`: a row for each window, at its centre. */
export async function exportCsv(name: string, product: ExportProduct): Promise<OutputFile> {
  const { layout, reference, ground } = product.run;
  const { geolocation } = reference;
  const { listBands, flags, notes } = await buildContents(product);
  const bands = listBands();
  const names = getPointNames(layout);
  const sensorModel = ground ? undefined : await tryCreateSensorModel(geolocation);
  const isLocated = Boolean(ground ?? sensorModel);
  const projected =
    geolocation?.kind === 'transform' && !(await isGeographicCrs(geolocation.crs))
      ? geolocation
      : undefined;
  const fileColumns = Object.entries({
    difference: notes.difference,
    zero: notes.zero,
    motion: notes.motion,
    processing: notes.processing && summariseSteps(product.steps),
    ...((product.units?.unit ?? 'px') !== 'px' && flattenUnitBasis(computeUnitBasis(product.run))),
  }).filter(([, value]) => value !== undefined);
  const header = [
    ...(names ? ['name'] : []),
    'row',
    'column',
    ...(isLocated ? ['latitude', 'longitude'] : []),
    ...(ground?.height ? ['height_m'] : []),
    ...(projected ? ['x', 'y'] : []),
    ...bands.map(formatHeading),
    'status',
    ...fileColumns.map(([heading]) => heading),
  ];

  const encoder = new CsvEncoder(flags.length * header.length);
  encoder.addRow(header);
  function addLocation(index: number): void {
    const centre = maskInvalidCentre(windowCentre(layout, index));
    encoder.addFixed(centre.azimuth, 3);
    encoder.addFixed(centre.range, 3);
    const position = Number.isNaN(centre.azimuth)
      ? undefined
      : ground
        ? { latitude: ground.latitude[index], longitude: ground.longitude[index] }
        : sensorModel?.toLatLon(centre);
    if (isLocated) {
      encoder.addFixed(position?.latitude ?? NaN, 7);
      encoder.addFixed(position?.longitude ?? NaN, 7);
    }
    if (ground?.height) encoder.addFixed(ground.height[index], 2);
    if (projected)
      for (const value of toMapCoordinates(projected, centre)) encoder.addFixed(value, 3);
  }
  function addBands(index: number): void {
    for (let band = 0; band < bands.length; band++) encoder.addFloat32(bands[band].values[index]);
  }
  function addRow(index: number): void {
    if (names) encoder.add(names[index]);
    addLocation(index);
    addBands(index);
    encoder.add(QUALITY_FLAG_NAMES[flags[index]] ?? 'pending');
    // These hold for the whole file. As comment lines they would break most CSV parsers.
    for (const [, value] of fileColumns) encoder.add(index === 0 ? (value ?? NaN) : NaN);
    encoder.endRow();
  }
  for (let index = 0; index < flags.length; index++) addRow(index);
  return { name: `${name}.csv`, bytes: encoder.finish() };
}

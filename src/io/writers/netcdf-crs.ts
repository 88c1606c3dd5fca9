// The attributes of a CF grid mapping variable.
import { isGeographicCrs, loadDefinition, parseEpsgCode } from '../../geometry/crs';
import type { Crs } from '../../model/raster';
import { GeoKey, getProjectionMethod, parseCrs, type ParsedCrs } from './geotiff-keys';

export type Attributes = Readonly<
  Record<string, string | number | Float32Array | Float64Array | undefined>
>;

const WGS84_WKT =
  'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],' +
  'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]';

function describeProjection(parsed: ParsedCrs): Attributes {
  const [method, measures = {}] = getProjectionMethod(parsed) ?? [];
  const latitude = measures[GeoKey.originLatitude] ?? measures[GeoKey.centreLatitude];
  const falseOrigin = { false_easting: parsed.x0, false_northing: parsed.y0 };
  const origin = {
    ...falseOrigin,
    latitude_of_projection_origin: latitude,
    longitude_of_central_meridian: measures[GeoKey.originLongitude],
  };
  const conic = {
    ...origin,
    standard_parallel: Float64Array.of(measures[GeoKey.parallel1], measures[GeoKey.parallel2]),
  };
  const scale = measures[GeoKey.scale];
  const byMethod: Record<number, Attributes> = {
    1: {
      grid_mapping_name: 'transverse_mercator',
      ...origin,
      scale_factor_at_central_meridian: scale,
    },
    8: { grid_mapping_name: 'lambert_conformal_conic', ...conic },
    10: {
      grid_mapping_name: 'lambert_azimuthal_equal_area',
      ...origin,
      longitude_of_projection_origin: measures[GeoKey.centreLongitude],
    },
    11: { grid_mapping_name: 'albers_conical_equal_area', ...conic },
    15: {
      grid_mapping_name: 'polar_stereographic',
      ...falseOrigin,
      latitude_of_projection_origin: 90 * Math.sign(latitude),
      straight_vertical_longitude_from_pole: measures[GeoKey.poleLongitude],
      ...(Math.abs(latitude) === 90
        ? { scale_factor_at_projection_origin: scale }
        : { standard_parallel: latitude }),
    },
  };
  return method && (parsed.to_meter ?? 1) === 1 ? byMethod[method] : {};
}

/** WKT around a PROJ string, in the extension that GDAL and PROJ read in preference to the rest. */
function formatWkt(definition: string, code: number | undefined, isGeographic: boolean): string {
  const authority = code ? `,AUTHORITY["EPSG","${code}"]` : '';
  if (code === 4326) return `${WGS84_WKT}${authority}]`;
  const extension = `EXTENSION["PROJ4","${definition.replaceAll(/\+title=[^+]*|"/g, '')}"]${authority}`;
  return isGeographic
    ? `${WGS84_WKT},${extension}]`
    : `PROJCS["${code ? `EPSG:${code}` : 'unknown'}",${WGS84_WKT}],PROJECTION["custom_proj4"],UNIT["metre",1],${extension}]`;
}

/** The grid mapping and the attributes of the x and y coordinates. `crs` must be supported. */
export async function describeGridMapping(crs: Crs) {
  const definition = await loadDefinition(crs);
  const [parsed, isGeographic] = await Promise.all([parseCrs(crs), isGeographicCrs(crs)]);
  const wkt = crs.includes('[') ? crs : formatWkt(definition, parseEpsgCode(crs), isGeographic);
  const mapping: Attributes = {
    ...(isGeographic
      ? { grid_mapping_name: 'latitude_longitude' }
      : parsed && describeProjection(parsed)),
    semi_major_axis: parsed?.a,
    semi_minor_axis: parsed?.b,
    crs_wkt: wkt,
    spatial_ref: wkt,
  };
  const metresPerUnit = parsed?.to_meter ?? 1;
  const describeAxis = (axis: string, angle: string, direction: string): Attributes => ({
    axis: axis.toUpperCase(),
    ...(isGeographic
      ? { standard_name: angle, units: `degrees_${direction}` }
      : {
          standard_name: `projection_${axis}_coordinate`,
          units: metresPerUnit === 1 ? 'm' : `${metresPerUnit} m`,
        }),
  });
  return {
    mapping,
    x: describeAxis('x', 'longitude', 'east'),
    y: describeAxis('y', 'latitude', 'north'),
  };
}

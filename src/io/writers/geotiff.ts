import { InputError } from '../../core/errors';
import { escapeMarkup } from '../../core/format';
import type { Georeference, MapRaster } from '../../model/map-raster';
import { WGS84 } from '../datasets/geolocation';
import { createCrsTags } from './geotiff-keys';
import type { StreamedFile } from './output-file';
import { writeTiff, type TiffTag } from './tiff-writer';

const Tag = { scale: 33550, tiePoints: 33922, transformation: 34264, metadata: 42112 };

/** Throws unless GeoTIFF's keys can express `crs`. */
export async function requireCrsTags(crs: string): Promise<TiffTag[]> {
  const tags = await createCrsTags(crs);
  if (tags) return tags;
  throw new InputError(
    `GeoTIFF cannot express the coordinate system ${crs.slice(0, 80)}. Give an EPSG code, or write NetCDF.`,
  );
}

async function createLocationTags(georeference: Georeference): Promise<TiffTag[]> {
  if (georeference.kind === 'control-points') {
    const values = georeference.points.flatMap(([column, row, x, y]) => [column, row, 0, x, y, 0]);
    return [[Tag.tiePoints, Float64Array.from(values)], ...(await requireCrsTags(WGS84))];
  }
  const crsTags = georeference.crs ? await requireCrsTags(georeference.crs) : [];
  const [x, xPerColumn, xPerRow, y, yPerColumn, yPerRow] = georeference.transform;
  if (xPerRow === 0 && yPerColumn === 0 && xPerColumn > 0 && yPerRow < 0) {
    return [
      [Tag.scale, Float64Array.of(xPerColumn, -yPerRow, 0)],
      [Tag.tiePoints, Float64Array.of(0, 0, 0, x, y, 0)],
      ...crsTags,
    ];
  }
  const matrix = [xPerColumn, xPerRow, 0, x, yPerColumn, yPerRow, 0, y, 0, 0, 0, 0, 0, 0, 0, 1];
  return [[Tag.transformation, Float64Array.from(matrix)], ...crsTags];
}

function formatGdalMetadata({ metadata, bands }: MapRaster): string {
  // GDAL unescapes these values once more after it has parsed the XML.
  const formatItem = (attributes: string, value: string | number | undefined) =>
    value === undefined || value === ''
      ? ''
      : `<Item ${attributes}>${escapeMarkup(escapeMarkup(String(value)))}</Item>`;
  const lines = [
    ...Object.entries(metadata).map(([key, value]) =>
      formatItem(`name="${key.toUpperCase()}"`, value),
    ),
    ...bands.flatMap(({ name, unit }, index) => [
      formatItem(
        `name="DESCRIPTION" sample="${index}" role="description"`,
        unit ? `${name} (${unit})` : name,
      ),
      formatItem(`name="UNITTYPE" sample="${index}" role="unittype"`, unit),
    ]),
  ];
  return `<GDALMetadata>${lines.join('')}</GDALMetadata>`;
}

async function* writeGeoTiff(raster: MapRaster) {
  const tags = await createLocationTags(raster.georeference);
  yield* writeTiff(raster.size, raster.bands, [
    ...tags,
    [Tag.metadata, formatGdalMetadata(raster)],
  ]);
}

/** `NAME.tif`: a cloud-optimised GeoTIFF of named float32 bands, at the raster's first time. */
export function streamGeoTiff(name: string, raster: MapRaster): StreamedFile {
  return { name: `${name}.tif`, bytes: writeGeoTiff(raster) };
}

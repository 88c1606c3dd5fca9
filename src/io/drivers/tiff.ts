// Driver for TIFF and GeoTIFF, with GDAL's band metadata.

import { type Directory, readDirectory } from '../containers/tiff/directory';
import { type DatasetDescriptor, createDescriptor, type Layout } from '../datasets/descriptor';
import { checkWithin } from '../sources/byte-source';
import { createBandIdentity } from './raw-bands';
import type { DriverContext } from './driver';
import { parseLeadingNumber } from '../headers/fields';
import { computeEndOffset } from '../rasters/raw-raster';
import { readGeoreference } from '../containers/tiff/georeference';
import { readStructure } from '../containers/tiff/structure';
import { parseXml } from '../headers/xml';

/** Returns an item of the dataset, or of the band with the given 0-based index. */
export type GdalMetadata = (name: string, band?: number) => string | undefined;

/** Reads the GDAL_METADATA tag. An item is found by its role if it has one, else by its name. */
export async function readGdalMetadata(
  fileName: string,
  directory: Directory,
): Promise<GdalMetadata> {
  const text = await directory.text('gdalMetadata');
  const isUsed = /"(description|NAME|ICEYE_PROPERTIES)"/.test(text);
  const items = new Map(
    (isUsed ? parseXml(fileName, text).children : []).map(({ attributes, text: value }) => [
      `${attributes.sample ?? ''} ${attributes.role ?? attributes.name}`,
      value || undefined,
    ]),
  );
  return (name, band) => items.get(`${band ?? ''} ${name}`);
}

export async function readTiff(
  { files }: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const source = await files.open(path);
  const directory = await readDirectory(source);
  const structure = await readStructure(source, directory);
  const metadata = await readGdalMetadata(source.name, directory);
  const shared = {
    format: directory.isBigTiff ? 'BigTIFF' : 'TIFF',
    ...structure.image,
    noData: parseLeadingNumber(await directory.text('gdalNoData')),
    geolocation: await readGeoreference(directory),
  };
  return Array.from({ length: structure.bands }, (_, band) => {
    const name = metadata('description', band) ?? metadata('NAME', band);
    const { dataset, naming } = createBandIdentity(path, band, structure.bands, name);
    const info = { ...naming, ...shared };
    const storage = structure.getStorage(band);
    if (!('blocks' in storage)) checkWithin(source, 0, computeEndOffset(info, storage));
    const layout: Layout =
      'blocks' in storage ? { kind: 'tiff', path, band } : { kind: 'raw', path, ...storage };
    return createDescriptor({ path, dataset, paths: [path], info, layout });
  });
}

import { streamGeoTiff } from '../io/writers/geotiff';
import { decomposeTracks } from '../pipeline/stack/decompose';
import { openBands } from './open-raster';
import { writeOutputs, type OutputLocation } from './write-outputs';

/** Joins the geocoded results at `paths` into `NAME.tif`, and returns the notes of `decomposeTracks`. */
export async function writeDecomposition(
  paths: readonly string[],
  { directory, name }: OutputLocation,
): Promise<string[]> {
  const { raster, notes } = await decomposeTracks(
    await Promise.all(paths.map(async (path) => ({ name: path, bands: await openBands(path) }))),
  );
  await writeOutputs(directory, [streamGeoTiff(name, raster)]);
  return notes;
}

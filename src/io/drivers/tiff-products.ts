// Selects the driver for a TIFF by the product that it belongs to.

import { SAMPLE_TYPES } from '../../model/sample-type';
import { readDirectory } from '../containers/tiff/directory';
import { MissingFilesError } from '../errors';
import { readText } from '../headers/text';
import { READER_LIMITS } from '../limits';
import { findFile } from '../sources/file-set';
import { getBaseName, getDirectory, joinPath, stripExtension } from '../sources/paths';
import type { Driver } from './driver';
import { readMeasurement } from './sentinel1';

export const CAPELLA_SIDECAR = /(?<=(^|\/)CAPELLA_[^/]+)_extended\.json$/i;

export const readTiffProduct: Driver = async (context, path) => {
  const { files } = context;
  const bands = await readMeasurement(context, path);
  const productPath = await findFile(files, joinPath(getDirectory(path), 'product.xml'));
  if (productPath !== undefined) {
    const images = await (
      await import('./radarsat2')
    )
      .readRadarsat2(context, productPath)
      .catch((error: unknown) => {
        if (error instanceof MissingFilesError) return [];
        throw error;
      });
    // The bands remain as parts of the image, in the orientation of the file.
    return [...images.filter(({ paths }) => paths.includes(path)), ...bands];
  }
  if (
    bands.length !== 1 ||
    bands[0].path !== path ||
    !SAMPLE_TYPES[bands[0].info.sampleType].isComplex
  )
    return bands;
  const sidecar = await findFile(files, `${stripExtension(path)}_extended.json`);
  const text =
    sidecar === undefined
      ? await (await readDirectory(await files.open(path))).text('imageDescription')
      : await readText(await files.open(sidecar), READER_LIMITS.xmlHeaderBytes);
  if (sidecar === undefined && !/"image_geometry"/.test(text)) return bands;
  const band = { ...bands[0], paths: sidecar === undefined ? [path] : [path, sidecar] };
  return [
    (await import('./capella')).describeCapellaImage(band, getBaseName(sidecar ?? path), text),
  ];
};

export const readCapellaSidecar: Driver = async ({ files, listImages }, path) => {
  const imagePath = path.replace(CAPELLA_SIDECAR, '.tif');
  const found = await findFile(files, imagePath);
  if (found === undefined) throw new MissingFilesError(getBaseName(path), [getBaseName(imagePath)]);
  return listImages(found);
};

// Detects known formats that have no driver, so that the error can name them.

import { createUnsupportedError } from '../errors';
import { getExtension } from '../sources/paths';

const TO_GEOTIFF = 'Convert it to a GeoTIFF with gdal_translate or SNAP.';

/** `start` holds the first 32 bytes, a character each. */
export function rejectByContent(name: string, start: string): void {
  if (start.startsWith('PRODUCT="'))
    throw createUnsupportedError(name, 'is an Envisat or ERS product', TO_GEOTIFF);
  if (/^\.(gz|tgz|tar|bz2|xz|7z)$/.test(getExtension(name)))
    throw createUnsupportedError(name, 'is a compressed archive', 'Unpack it first.');
}

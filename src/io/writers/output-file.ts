import { InputError } from '../../core/errors';
import type { BandValues } from '../../model/map-raster';
import { BAND_TABLE, type BandName } from '../../model/offset-field';

export const OUTPUT_FORMATS = ['isce', 'geotiff', 'netcdf', 'csv'] as const;

/** The limit of TIFF's offsets, and of a file that is collected in memory. */
export const MAX_FILE_BYTES = 2 ** 32 - 1;

/** A file to be saved. `name` has no directory. */
export interface OutputFile {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** A file whose chunks are produced while it is written. */
export interface StreamedFile {
  readonly name: string;
  readonly bytes: AsyncIterable<Uint8Array<ArrayBuffer>>;
}

export async function collectFile({ name, bytes: stream }: StreamedFile): Promise<OutputFile> {
  const chunks = [];
  let byteCount = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount > MAX_FILE_BYTES)
      throw new InputError(
        `${name} would exceed the limit of 4 GB. Raise the skip or the posting.`,
      );
  }
  const bytes = new Uint8Array(byteCount);
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return { name, bytes };
}

export function createTextFile(name: string, text: string): OutputFile {
  return { name, bytes: new TextEncoder().encode(text) };
}

export interface Band {
  readonly name: string;
  /** Empty if dimensionless. */
  readonly unit: string;
  readonly values: BandValues;
}

/** A band with the name and unit of `BAND_TABLE`. */
export function createBand(name: BandName, values: Band['values']): Band {
  const { label, unit } = BAND_TABLE[name];
  return { name: label.toLowerCase(), unit, values };
}

/** Such as `east_velocity`: the name of a CSV column or a NetCDF variable. */
export function formatIdentifier(text: string): string {
  return text.trim().replace('/', ' per ').replaceAll(/[ -]/g, '_');
}

/** Such as `0 ok, 1 no-data`. */
export function formatCodes(names: readonly string[]): string {
  return names.map((name, code) => `${code} ${name}`).join(', ');
}

import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AxisPair } from '../../src/core/axes';
import type { SimulatedPair } from '../../src/simulate/simulate';

function formatEnviHeader(size: AxisPair): string {
  return `ENVI
samples = ${size.range}
lines = ${size.azimuth}
bands = 1
header offset = 0
file type = ENVI Standard
data type = 6
interleave = bsq
byte order = 0
`;
}

function formatIsceXml(size: AxisPair, fileName: string): string {
  const properties = Object.entries({
    width: size.range,
    length: size.azimuth,
    number_bands: 1,
    data_type: 'CFLOAT',
    scheme: 'BIP',
    byte_order: 'l',
    image_type: 'slc',
    file_name: fileName,
  }).map(([name, value]) => `  <property name="${name}"><value>${value}</value></property>\n`);
  return `<imageFile>\n${properties.join('')}</imageFile>\n`;
}

const SIDECARS = {
  envi: { extension: 'hdr', formatHeader: formatEnviHeader },
  isce: { extension: 'xml', formatHeader: formatIsceXml },
};

/** The path of a raster, then that of its sidecar. */
export type ImageFiles = [raster: string, sidecar: string];

/** Writes complex float32 samples with a sidecar. */
export async function writeImage(
  directory: string,
  name: string,
  samples: Float32Array,
  size: AxisPair,
  format: keyof typeof SIDECARS = 'envi',
): Promise<ImageFiles> {
  const { extension, formatHeader } = SIDECARS[format];
  const files: ImageFiles = [join(directory, name), join(directory, `${name}.${extension}`)];
  await mkdir(directory, { recursive: true });
  await writeFile(files[0], samples);
  await writeFile(files[1], formatHeader(size, name));
  return files;
}

/** Writes ref.slc and sec.slc. */
export async function writePair(
  directory: string,
  { reference, secondary, size }: Omit<SimulatedPair, 'truth'>,
  format?: keyof typeof SIDECARS,
): Promise<{ reference: ImageFiles; secondary: ImageFiles }> {
  return {
    reference: await writeImage(directory, 'ref.slc', reference, size, format),
    secondary: await writeImage(directory, 'sec.slc', secondary, size, format),
  };
}

// Joins two real bands (I and Q, or amplitude and phase) into one complex image.

import { InputError } from '../../core/errors';
import {
  type DatasetDescriptor,
  createDescriptor,
  type LinearScaling,
  type RasterPlan,
  extractPlan,
} from './descriptor';
import { readPixels } from '../rasters/decode';
import { type FileSet, findFile } from '../sources/file-set';
import { getDirectory, joinPath, getBaseName } from '../sources/paths';
import { getAmplitudeExponent, orientIceyeImage, parseIceyeProperties } from '../drivers/iceye';
import { parseLeadingNumber } from '../headers/fields';
import { readText } from '../headers/text';
import { READER_LIMITS } from '../limits';
import { planIqImage } from './derived-plans';
import { openDataset } from './open';
import { COMPLEX_TYPES } from '../../model/sample-type';
import { readDirectory } from '../containers/tiff/directory';
import { type GdalMetadata, readGdalMetadata } from '../drivers/tiff';
import { isAuxiliaryName } from '../drivers/driver';

type Component = 'real' | 'imaginary' | 'amplitude' | 'phase';
type BandPair = readonly [DatasetDescriptor, DatasetDescriptor];

const COMPONENT_NAMES: readonly (readonly [Component, RegExp])[] = [
  ['real', /(?<![a-z\d])(i|re|real|in[- ]?phase)(?![a-z\d])/],
  ['imaginary', /(?<![a-z\d])(q|im|imag|imaginary|quadrature)(?![a-z\d])/],
  ['amplitude', /(?<![a-z\d])(amp|amplitude|mag|magnitude)(?![a-z\d])/],
  ['phase', /(?<![a-z\d])(pha|phase)(?![a-z\d])/],
];
const PROBE_SIDE = 64;
/** Along the diagonal, centre first, as a fraction of the image. Borders are often zero. */
const PROBE_POSITIONS = [0.5, 0.25, 0.75, 0, 1];
const MIN_PROBE_SAMPLES = 32;
const MAX_WRAPPED_PHASE = 2 * Math.PI + 0.01;

const isTiff = ({ info }: DatasetDescriptor) => info.format === 'TIFF' || info.format === 'BigTIFF';

function getBandName({ info, dataset }: DatasetDescriptor): string | undefined {
  return info.format === 'BEAM-DIMAP' ? dataset : info.band?.name;
}

/** Pairs of bands whose names differ only in the component: `i_VV` and `q_VV`, not `q_VH`. */
function findNamedPairs(bands: readonly DatasetDescriptor[], first: Component, second: Component) {
  const byComponent = new Map<Component, Map<string, DatasetDescriptor>>();
  for (const band of bands) {
    const name =
      getBandName(band)
        ?.toLowerCase()
        .replace(/\s*\((rad|radians)\)/, '') ?? '';
    const [component, pattern] = COMPONENT_NAMES.find(([, each]) => each.test(name)) ?? [];
    if (!component || !pattern) continue;
    const byName = byComponent.get(component) ?? new Map<string, DatasetDescriptor>();
    byComponent.set(component, byName.set(name.replace(pattern, ''), band));
  }
  return [...(byComponent.get(first) ?? [])].flatMap(([name, band]): BandPair[] => {
    const other = byComponent.get(second)?.get(name);
    const isSameSize =
      other?.info.width === band.info.width && other.info.height === band.info.height;
    return isSameSize ? [[band, other]] : [];
  });
}

/** The sample pairs of the first patch that holds data. Empty if there is no such patch. */
async function readProbe(files: FileSet, pair: BandPair): Promise<[number, number][]> {
  const { info } = pair[0];
  const rasters = await Promise.all(pair.map((band) => openDataset(files, band)));
  const [height, width] = [info.height, info.width].map((side) => Math.min(side, PROBE_SIDE));
  for (const position of PROBE_POSITIONS) {
    const row = Math.floor(position * (info.height - height));
    const column = Math.floor(position * (info.width - width));
    const [first, second] = await Promise.all(
      rasters.map((raster) => readPixels(raster, { row, column, height, width })),
    );
    const samples = Array.from(first, (value, index): [number, number] => [value, second[index]])
      .filter(([a, b]) => Number.isFinite(a + b) && (a !== 0 || b !== 0))
      .filter(([a]) => a !== Math.fround(info.noData ?? Number.NaN));
    if (samples.length >= MIN_PROBE_SAMPLES) return samples;
  }
  return [];
}

/**
 * The phase of an SLC is uniform and changes within a few pixels. Amplitudes, decibels and heights
 * keep one sign, and offsets are smooth. Unit phasors keep a bright target from deciding.
 */
function hasSpecklePhase(samples: readonly (readonly [number, number])[]): boolean {
  if (samples.length === 0) return false;
  const phases = samples.map(([real, imaginary]) => Math.atan2(imaginary, real));
  const computeResultant = (angles: readonly number[]) =>
    Math.hypot(
      angles.reduce((sum, angle) => sum + Math.cos(angle), 0),
      angles.reduce((sum, angle) => sum + Math.sin(angle), 0),
    ) / angles.length;
  // For uniform phases, the resultant exceeds 3 / sqrt(n) with a probability of exp(-9).
  const maxResultant = Math.max(0.2, 3 / Math.sqrt(phases.length));
  const lag = 5;
  return (
    computeResultant(phases) < maxResultant &&
    computeResultant(phases.map((phase) => 2 * phase)) < maxResultant &&
    computeResultant(phases.slice(lag).map((phase, index) => phase - phases[index])) < 0.6
  );
}

/** RADARSAT-2 keeps `product.xml` beside its TIFFs, and RCM in `../metadata`. */
async function isDeclaredComplex(files: FileSet, path: string): Promise<boolean> {
  const paths = ['product.xml', '../metadata/product.xml'].map((relative) =>
    joinPath(getDirectory(path), relative),
  );
  const product = await findFile(files, ...paths);
  if (product === undefined) return false;
  const text = await readText(await files.open(product), READER_LIMITS.xmlHeaderBytes);
  return text.includes(getBaseName(path)) && /<(dataType|sampleType)>\s*Complex\s*</i.test(text);
}

/** Whether two unnamed bands are I and Q. Speckle in types other than Int16 may be noisy offsets. */
async function classifyUnnamedPair(
  files: FileSet,
  bands: readonly DatasetDescriptor[],
): Promise<'iq' | 'ambiguous' | undefined> {
  const [first, second] = bands;
  if (bands.length !== 2 || bands.some(getBandName)) return undefined;
  if (!COMPLEX_TYPES[first.info.sampleType] || isAuxiliaryName(getBaseName(first.path)))
    return undefined;
  // The datasets of an HDF5 or SAFE product are separate images, not bands of one raster.
  if (!first.info.band || first.info.sampleType !== second.info.sampleType) return undefined;
  if (isTiff(first) && (await isDeclaredComplex(files, first.path))) return 'iq';
  if (!hasSpecklePhase(await readProbe(files, [first, second]))) return undefined;
  return first.info.sampleType === 'Int16' ? 'iq' : 'ambiguous';
}

function getScaling(metadata: GdalMetadata, { info }: DatasetDescriptor): LinearScaling {
  return {
    scale: parseLeadingNumber(metadata('scale', info.band?.index)) ?? 1,
    offset: parseLeadingNumber(metadata('offset', info.band?.index)) ?? 0,
  };
}

/** Undefined unless the phase is wrapped and in radians, and the amplitude is not in decibels. */
async function planPolarImage(files: FileSet, pair: BandPair): Promise<RasterPlan | undefined> {
  const [amplitude, phase] = pair;
  const fileName = getBaseName(amplitude.path);
  const metadata: GdalMetadata = isTiff(amplitude)
    ? await readGdalMetadata(fileName, await readDirectory(await files.open(amplitude.path)))
    : () => undefined;
  const [amplitudeScaling, phaseScaling] = pair.map((band) => getScaling(metadata, band));
  const isValid = ([storedAmplitude, storedPhase]: readonly [number, number]) =>
    storedAmplitude * amplitudeScaling.scale + amplitudeScaling.offset >= 0 &&
    Math.abs(storedPhase * phaseScaling.scale + phaseScaling.offset) <= MAX_WRAPPED_PHASE;
  if (!(await readProbe(files, pair)).every(isValid)) return undefined;

  const iceye = parseIceyeProperties(fileName, metadata);
  const plan: RasterPlan = {
    info: { ...amplitude.info, sampleType: 'CFloat32', byteOrder: 'little', noData: undefined },
    layout: {
      kind: 'polar',
      amplitude: extractPlan(amplitude),
      phase: extractPlan(phase),
      amplitudeScaling,
      amplitudeExponent: getAmplitudeExponent(iceye),
      phaseScaling,
    },
  };
  return iceye ? orientIceyeImage(plan, iceye) : plan;
}

/** The complex images among the bands of one file or product, followed by all the bands. */
async function joinProductBands(
  files: FileSet,
  bands: readonly DatasetDescriptor[],
): Promise<DatasetDescriptor[]> {
  const unnamedPair = await classifyUnnamedPair(files, bands);
  const isAmbiguous = unnamedPair === 'ambiguous';
  const iqPairs: BandPair[] = unnamedPair
    ? [[bands[0], bands[1]]]
    : findNamedPairs(bands, 'real', 'imaginary');
  const plans = new Map(iqPairs.map((pair) => [pair, planIqImage(...pair)]));
  // The amplitude and phase of a `.unw` file are a result, not an image.
  if (!isAuxiliaryName(getBaseName(bands[0].path))) {
    for (const pair of findNamedPairs(bands, 'amplitude', 'phase'))
      plans.set(pair, await planPolarImage(files, pair));
  }

  const parts = new Set<DatasetDescriptor>();
  const images = [...plans].flatMap(([pair, plan]) => {
    if (!plan) return [];
    const { path } = pair[0];
    const names = pair.map((band) => getBandName(band) ?? `band ${band.dataset}`).join(' + ');
    if (!isAmbiguous) for (const band of pair) parts.add(band);
    return createDescriptor({
      path,
      dataset: isAmbiguous
        ? 'i+q'
        : pair.map((band) => getBandName(band) ?? band.dataset).join(','),
      paths: [...new Set(pair.flatMap(({ paths }) => paths))],
      info: { ...plan.info, name: `${getBaseName(path)} ${names}`, band: undefined },
      layout: plan.layout,
    });
  });
  return [
    ...images,
    ...bands.map((band): DatasetDescriptor => (parts.has(band) ? { ...band, role: 'part' } : band)),
  ];
}

/**
 * Adds a complex image for each two bands that hold one, as I and Q or as amplitude and phase. The
 * bands remain as its parts. A product whose bands cannot be examined is reported and left out,
 * since one component alone would correlate, with wrong offsets.
 */
export async function joinComplexBands(
  files: FileSet,
  descriptors: readonly DatasetDescriptor[],
  report: (path: string, error: InputError) => void,
): Promise<DatasetDescriptor[]> {
  const joined: DatasetDescriptor[] = [];
  for (const [path, bands] of Map.groupBy(descriptors, (descriptor) => descriptor.path)) {
    try {
      joined.push(...(bands.length > 1 ? await joinProductBands(files, bands) : bands));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      report(path, error);
    }
  }
  return joined;
}

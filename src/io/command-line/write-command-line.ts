import { join } from 'shlex';
import { formatList } from '../../core/format';
import {
  hasPostprocessing,
  NO_POSTPROCESSING,
  POLYGON_ROLES,
} from '../../model/postprocess-options';
import { AXES, pair, mapAxes, isZeroPair, type Axis, type AxisPair } from '../../core/axes';
import {
  AUTOMATIC,
  PARAM_NAMES,
  PARAM_TABLE,
  type ParamName,
  type Params,
} from '../../model/parameter-table';
import { DEFAULT_PARAMS, getSurfaceOversampling } from '../../model/parameters';
import { planGrid } from '../../model/window-grid';
import { formatMetadataArguments } from './metadata-flags';
import { formatTerrainArguments } from './terrain-flags';
import { formatParamArguments } from './param-flags';
import { PARAMS_FILE_NAME, type Settings } from '../storage/params-file';
import { needsCentring } from '../../model/gross-source';

/** The open pair. The web app knows file names but not directories. */
export interface PairNames {
  readonly reference?: string;
  readonly secondary?: string;
  readonly referenceDataset?: string;
  readonly secondaryDataset?: string;
  readonly referenceSize?: AxisPair;
}

export interface CopiedCommand {
  readonly text: string;
  /** The settings that `text` cannot express. */
  readonly notes: readonly string[];
}

/** A path that began with a dash would be read as a flag. */
function formatPath(name: string): string {
  return name.startsWith('-') ? `./${name}` : name;
}

function formatImageArguments({
  reference = 'REFERENCE',
  secondary = 'SECONDARY',
}: PairNames): string[] {
  return ['-r', formatPath(reference), '-s', formatPath(secondary)];
}

/** ISCE finds no bulk shift, so it gets a constant that keeps the grid and stays in the offsets. */
function applyBulkShift({ params, gross }: Settings, { referenceSize }: PairNames): Params {
  if (gross?.kind !== 'bulk' || !needsCentring(gross.shift, params)) return params;
  const shifted = { ...params, grossOffset: gross.shift, mergeGross: true };
  if (!referenceSize) return shifted;
  const { start, count } = planGrid(params, referenceSize);
  return { ...shifted, start, count, end: DEFAULT_PARAMS.end, useCenter: false };
}

function formatGrossArguments({ gross, params }: Settings): string[] {
  // A constant other than zero is written with the parameters.
  if (gross?.kind === 'constant' && isZeroPair(params.grossOffset)) return ['--gross', '0'];
  if (gross?.kind === 'auto') return ['--gross', 'auto'];
  if (gross?.kind === 'file') return ['--gross', '1', '--gf', formatPath(gross.name)];
  return gross?.kind === 'tie-points' ? ['--gross-points', formatPath(gross.name)] : [];
}

function filterNotes(...notes: (string | false | undefined)[]): string[] {
  return notes.filter((note) => typeof note === 'string');
}

export function formatDriftscopeCommand(settings: Settings, names: PairNames = {}): CopiedCommand {
  const { gross, points, mask = [], steps = NO_POSTPROCESSING, units } = settings;
  const maskFile = mask.length === 1 && mask[0].pixels ? mask[0].name : undefined;
  const { regions = [], ...otherSteps } = steps;
  const stableFile =
    regions.length === 1 && regions[0].role === 'stable' && regions[0].pixels
      ? regions[0].name
      : undefined;
  const args = [
    ...formatImageArguments(names),
    ...(names.referenceDataset ? ['--reference-dataset', names.referenceDataset] : []),
    ...(names.secondaryDataset ? ['--secondary-dataset', names.secondaryDataset] : []),
    ...formatMetadataArguments(settings.metadata),
    ...formatTerrainArguments(settings.terrain),
    ...(settings.prior ? ['--prior', ...settings.prior.map(formatPath)] : []),
    ...formatParamArguments(settings.params),
    ...formatGrossArguments(settings),
    ...(maskFile ? ['--mask', formatPath(maskFile)] : []),
    ...(stableFile ? ['--stable', formatPath(stableFile)] : []),
  ];
  const omitted = filterNotes(
    gross?.kind === 'result' && 'gross offsets from an earlier run',
    points && 'the list of points',
    mask.length > 0 && !maskFile && 'the mask',
    ...POLYGON_ROLES.map(
      (role) =>
        !stableFile && regions.some((region) => region.role === role) && `the ${role} polygons`,
    ),
    hasPostprocessing(otherSteps) && 'the quality steps',
    units && units.unit !== 'px' && 'the unit',
    settings.geocode && 'the geocoding',
  );
  // Without that file the line fails, instead of giving another result than the web app's.
  if (omitted.length > 0) args.push('--params', PARAMS_FILE_NAME);
  return {
    text: join(['driftscope', 'run', ...args]),
    notes: filterNotes(
      omitted.length > 0 &&
        `This line takes ${formatList(omitted)} from ${PARAMS_FILE_NAME}. Choose Save parameters, and put that file in the working directory.`,
    ),
  };
}

/** The settings that no ISCE program supports. */
function listIsceLimitations(
  { params, gross, points, mask, steps = NO_POSTPROCESSING }: Settings,
  program = 'ISCE',
): string[] {
  return filterNotes(
    params.method !== 'ampcor' &&
      `${program} has no method ${params.method}, so its offsets will differ. Choose ampcor here to see its numbers.`,
    params.method !== 'ampcor' &&
      params.surfaceOversampling === 0 &&
      `${program} cannot place a peak continuously: it will oversample the surface 32 times.`,
    params.rawOversampling < 2 && `${program} cannot do without raw oversampling: it will use 2.`,
    gross?.kind === 'auto' &&
      `${program} cannot find gross offsets. Give it a constant or a wider search.`,
    (gross?.kind === 'tie-points' || gross?.kind === 'result') &&
      `${program} cannot take gross offsets from tie points or an earlier result.`,
    gross?.kind === 'predicted' &&
      `${program} will not centre its searches by orbits, terrain or a prior.`,
    points && `${program} cannot measure at a list of points: it will run the grid.`,
    Boolean(mask?.length) && `${program} has no mask: it will match the masked pixels too.`,
    hasPostprocessing(steps) && `${program} will not apply the quality steps.`,
  );
}

function toIsceParams(settings: Settings, names: PairNames): Params {
  const params = applyBulkShift(settings, names);
  const ampcor = { ...params, method: 'ampcor' } as const;
  return {
    ...ampcor,
    rawOversampling: Math.max(2, params.rawOversampling),
    surfaceOversampling: getSurfaceOversampling(ampcor),
  };
}

/** The window count that ISCE2's script computes. It ignores the start pixel. */
function computeIsce2Count(params: Params, size: AxisPair, axis: Axis): number {
  const { margin, grossOffset, search, window, skip } = params;
  const border =
    Math.max(margin, ...AXES.map((each) => Math.abs(grossOffset[each]))) + search[axis];
  return Math.floor((size[axis] - 2 * border - window[axis]) / skip[axis]);
}

/**
 * The same grid as start pixels and window counts: unlike PyCuAmpcor's `dense_offsets`, ISCE2's script
 * has no `--endpixel*` or `--use-center`. Without `referenceSize` a count may stay automatic.
 */
function convertRegionForIsce2(params: Params, referenceSize?: AxisPair): Params {
  const isDefaultGrid = (axis: Axis) =>
    params.start[axis] === AUTOMATIC &&
    params.end[axis] === AUTOMATIC &&
    (!referenceSize || computeIsce2Count(params, referenceSize, axis) !== 0);
  if (AXES.every(isDefaultGrid)) return { ...params, useCenter: false };
  const isCountKnown = (axis: Axis) =>
    referenceSize !== undefined || params.count[axis] > 0 || params.end[axis] !== AUTOMATIC;
  const { start, count } = planGrid(
    { ...params, count: mapAxes((axis) => (isCountKnown(axis) ? params.count[axis] : 1)) },
    referenceSize ?? pair(Infinity),
  );
  return {
    ...params,
    start,
    count: mapAxes((axis) => (isCountKnown(axis) ? count[axis] : AUTOMATIC)),
    end: DEFAULT_PARAMS.end,
    useCenter: false,
  };
}

/** An image as PyCuAmpcor names it. It appends `.xml` itself. */
function formatPyCuAmpcorImage(path?: string, dataset?: string): string | undefined {
  const isHdf5 = dataset && /\.(h5|hdf5?|nc)$/i.test(path ?? '');
  return isHdf5 ? `HDF5:${path}:/${dataset}` : path?.replace(/\.xml$/, '');
}

/** A command line for the `dense_offsets` of PyCuAmpcor 2.3.1. */
export function formatDenseOffsetsCommand(
  settings: Settings,
  names: PairNames = {},
): CopiedCommand {
  const isCoherent = settings.params.method === 'coherent';
  const params = convertRegionForIsce2(toIsceParams(settings, names), names.referenceSize);
  const args = [
    ...formatImageArguments({
      reference: formatPyCuAmpcorImage(names.reference, names.referenceDataset),
      secondary: formatPyCuAmpcorImage(names.secondary, names.secondaryDataset),
    }),
    '--op',
    'offset',
    ...formatParamArguments(isCoherent ? { ...params, method: 'coherent' } : params, [
      'method',
      'coverRegion',
    ]),
    ...(isCoherent ? ['--alg', '2', '--drmp', '1'] : []),
    ...(settings.gross?.kind === 'file' ? formatGrossArguments(settings) : []),
  ];
  const limited = isCoherent ? { ...settings.params, method: params.method } : settings.params;
  return {
    text: join(['python', '-m', 'pycuampcor.dense_offsets', ...args]),
    notes: filterNotes(
      isCoherent &&
        'PyCuAmpcor’s --alg 2 is another complex correlation, so its offsets will differ.',
      ...listIsceLimitations({ ...settings, params: limited }, 'PyCuAmpcor'),
    ),
  };
}

/** A command line for the `cuDenseOffsets.py` of ISCE2. */
export function formatCuDenseOffsetsCommand(
  settings: Settings,
  names: PairNames = {},
): CopiedCommand {
  const params = convertRegionForIsce2(toIsceParams(settings, names), names.referenceSize);
  // The script appends .xml and .vrt to each image path.
  const [reference, secondary] = [names.reference, names.secondary].map((path) =>
    path?.replace(/\.(xml|vrt)$/, ''),
  );
  const args = [
    ...formatImageArguments({ reference, secondary }),
    // The script creates the prefix's directory, and fails if the prefix has none.
    '--outprefix',
    './offset',
    ...formatParamArguments(params, ['method', 'workflow', 'derampAxis', 'coverRegion']),
    ...(settings.gross?.kind === 'file' ? formatGrossArguments(settings) : []),
  ];
  const notes = filterNotes(
    ...listIsceLimitations(settings),
    settings.params.method === 'ampcor' &&
      params.workflow === 'one-pass' &&
      'ISCE2 has no one-pass workflow and will run two-pass. PyCuAmpcor has it.',
    params.deramp === 'linear' &&
      params.derampAxis !== 'both' &&
      'ISCE2 will deramp along both axes.',
    !names.referenceSize &&
      AXES.some((axis) => settings.params.start[axis] !== AUTOMATIC && params.count[axis] <= 0) &&
      'ISCE2 ignores the start pixel when it counts windows. Open the reference to get --nwd and --nwa.',
  );
  return { text: join(['cuDenseOffsets.py', ...args]), notes };
}

const TOPS_APP_PARAMS: readonly ParamName[] = [
  'method',
  'window',
  'search',
  'skip',
  'margin',
  'surfaceOversampling',
  'grossOffset',
];

/** The lines that go inside topsApp.xml's `topsinsar` component. */
export function formatTopsAppProperties(settings: Settings): CopiedCommand {
  const params = toIsceParams(settings, {});
  const properties = {
    'do dense offsets': 'True',
    'Ampcor window height': params.window.azimuth,
    'Ampcor window width': params.window.range,
    'Ampcor search window height': params.search.azimuth,
    'Ampcor search window width': params.search.range,
    'Ampcor skip height': params.skip.azimuth,
    'Ampcor skip width': params.skip.range,
    'Ampcor margin': params.margin,
    'Ampcor oversampling factor': params.surfaceOversampling,
    'Azimuth shift': params.grossOffset.azimuth,
    'Range shift': params.grossOffset.range,
  };
  const omitted = PARAM_NAMES.filter(
    (name) =>
      !TOPS_APP_PARAMS.includes(name) &&
      JSON.stringify(settings.params[name]) !== JSON.stringify(DEFAULT_PARAMS[name]),
  ).map((name) => PARAM_TABLE[name].label);
  return {
    text: Object.entries(properties)
      .map(([name, value]) => `<property name="${name}">${value}</property>`)
      .join('\n'),
    notes: filterNotes(
      ...listIsceLimitations(settings),
      settings.gross?.kind === 'file' && 'topsApp cannot take a gross offset for each window.',
      omitted.length > 0 && `topsApp has no property for: ${omitted.join(', ')}.`,
      'topsApp places its own grid, so its windows may not lie where these do.',
    ),
  };
}

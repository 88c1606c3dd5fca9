import { MAX_WINDOWS } from '../../model/window-grid';
import {
  createChoiceFlag,
  createDecimalFlag,
  createIntegerFlag,
  createListFlag,
  rejectFlag,
  createNameFlag,
  readFlags,
  createSwitchFlag,
  createTextFlag,
  type Flag,
  type FlagValues,
} from './flags';
import { OUTPUT_FORMATS } from '../writers/output-file';
import { METADATA_FLAGS } from './metadata-flags';
import { TERRAIN_FLAGS } from './terrain-flags';
import { PARAM_FLAGS, type ParamFlagValues } from './param-flags';
import { STEP_FLAGS } from './step-flags';
import { CORRECTION_NAMES } from '../../model/correction';
import type { GrossSource } from '../../model/gross-source';
import {
  AXES_NAMES,
  normaliseCrs,
  parseBbox,
  POSTING_LIMITS,
  type GeocodeOptions,
} from '../../model/geocode-options';
import { MOTION_NAMES, REFERENCE_OFFSET_NAMES, UNIT_NAMES } from '../../model/unit-choice';

const IGNORED_FLAG = 'Accepted for compatibility with ISCE, and ignored.';

const MAX_IMAGE_SIDE = 2 ** 31 - 1;

/** `flag`, for which 0 means automatic, as in PyCuAmpcor. */
function allowAutomatic(flag: Flag<number>): Flag<number | undefined> {
  return {
    ...flag,
    help: `${flag.help} 0 is automatic.`,
    read: (text, spelling) => (text === '0' ? undefined : flag.read(text, spelling)),
  };
}

export const INPUT_FLAGS = {
  reference: createNameFlag(
    ['-r', '--reference'],
    'FILE',
    'The reference image: a raster, its sidecar, or a product’s directory or zip.',
  ),
  secondary: createNameFlag(
    ['-s', '--secondary'],
    'FILE',
    'The secondary image. An offset is the position in it minus the position in the reference.',
  ),
  dataset: createNameFlag(
    ['--dataset'],
    'NAME',
    'Picks among the rasters of a product; see "info".',
  ),
  referenceDataset: createNameFlag(
    ['--reference-dataset'],
    'NAME',
    'The same, for the reference alone.',
  ),
  secondaryDataset: createNameFlag(
    ['--secondary-dataset'],
    'NAME',
    'The same, for the secondary alone.',
  ),
  width: createIntegerFlag(
    ['--width'],
    1,
    MAX_IMAGE_SIDE,
    'The width, in samples, of images without a header.',
  ),
  height: createIntegerFlag(
    ['--length'],
    1,
    MAX_IMAGE_SIDE,
    'The line count of those images. It is checked against the file sizes.',
  ),
  dataType: createChoiceFlag(
    ['--data-type'],
    ['complex64', 'float32'],
    false,
    'The sample type of those images, little-endian. Default: complex64.',
  ),
  reader: createChoiceFlag(
    ['--reader'],
    ['auto', 'raw', 'hdf5', 'gdal'],
    false,
    'raw ignores headers if --width is given, and hdf5 reads FILE:DATASET as HDF5:FILE:DATASET. Otherwise the format is detected.',
  ),
  paramsFile: createNameFlag(
    ['--params'],
    'FILE',
    'Settings saved by the web app. Flags override them.',
  ),
  points: createNameFlag(
    ['--points'],
    'CSV',
    'Matches windows at the listed centres (row,column or latitude,longitude), and writes CSV.',
  ),
  mask: createNameFlag(
    ['--mask'],
    'FILE',
    'Pixels to leave out of matching: the nonzero pixels of a raster, or the polygons of GeoJSON or a shapefile.',
  ),
  stable: createNameFlag(
    ['--stable'],
    'FILE',
    'Ground that did not move, in the formats of --mask.',
  ),
  pairs: createNameFlag(
    ['--pairs'],
    'FILE',
    'A list with a reference and a secondary on each line. The pairs are run in turn.',
  ),
  task: createIntegerFlag(['--task'], 0, 1_000_000, 'Runs one pair of --pairs, counted from 0.'),
};

export const GROSS_FLAGS = {
  gross: createChoiceFlag(
    ['-g', '--gross'],
    ['0', '1', 'auto'],
    false,
    '0 uses the constant --aa and --rr, 1 reads --gf, and auto searches from coarse to fine. Default: the offsets that --dem or --prior predict, or else a detected shift.',
  ),
  grossFile: createNameFlag(
    ['--gf', '--gross-file'],
    'FILE',
    'One little-endian int32 (azimuth, range) pair for each window.',
  ),
  grossPoints: createNameFlag(
    ['--gross-points'],
    'CSV',
    'Tie points: row, column, azimuth, range.',
  ),
  grossResult: createNameFlag(
    ['--gross-result'],
    'FILE',
    'The NAME.bip of an earlier "driftscope run".',
  ),
};

export const OUTPUT_FLAGS = {
  outputPrefix: createNameFlag(
    ['--op', '--outprefix', '--output-prefix'],
    'PATH',
    'The directory and name of the outputs. Default: offset.',
  ),
  outputSuffix: createTextFlag(
    ['--os', '--outsuffix'],
    'TEXT',
    'A suffix for the name that --op gives.',
  ),
  format: createChoiceFlag(
    ['--format'],
    OUTPUT_FORMATS,
    false,
    'Default: isce, or geotiff with --geocode.',
  ),
  unit: createChoiceFlag(
    ['--unit'],
    UNIT_NAMES,
    false,
    'The unit of GeoTIFF, NetCDF and CSV outputs. ISCE files always hold pixels.',
  ),
  zero: createChoiceFlag(
    ['--zero'],
    REFERENCE_OFFSET_NAMES,
    false,
    'The offset of stationary ground, which is subtracted from metres and velocities: the median of the scene, the median on --stable ground, or nothing (motion).',
  ),
  motion: createChoiceFlag(
    ['--motion'],
    MOTION_NAMES,
    false,
    'The assumption that gives east, north and up. Default: surface-parallel.',
  ),
  geocode: createListFlag(
    ['--geocode'],
    '[CRS]',
    'Writes a north-up map: EPSG:n, a PROJ string or WKT. Default: UTM or polar stereographic.',
    { min: 0, max: 1 },
    ([crs]): GeocodeOptions => (crs ? { crs: normaliseCrs(crs) } : {}),
  ),
  posting: createDecimalFlag(
    ['--posting'],
    POSTING_LIMITS.min,
    POSTING_LIMITS.max,
    'The map’s cell size in metres. Default: about one skip.',
  ),
  bbox: createListFlag(
    ['--bbox'],
    'XMIN YMIN XMAX YMAX',
    'The map’s edges, in its own coordinates. Default: the footprint.',
    { min: 4, max: 4 },
    (texts, spelling) =>
      parseBbox(texts.join(' ')) ?? rejectFlag(spelling, 'four numbers', texts.join(' ')),
  ),
  axes: createChoiceFlag(
    ['--axes'],
    AXES_NAMES,
    false,
    'True east and north, or the map’s x and y in its own scale, as in ITS_LIVE. Default: true.',
  ),
  resample: createNameFlag(
    ['--resample'],
    'FILE',
    'Writes the secondary on the reference’s grid, with its phase.',
  ),
  correction: createChoiceFlag(
    ['--correction'],
    CORRECTION_NAMES,
    false,
    'What --resample applies: the smoothed field, the fit, or the geometry alone. Default: dense.',
  ),
  fullGeometry: createNameFlag(
    ['--full-geom'],
    'DIR',
    'The directory of ISCE’s lat, lon, los and hgt rasters at full resolution.',
  ),
  outputGeometry: createNameFlag(
    ['--out-geom'],
    'DIR',
    'The output directory for the --full-geom rasters, sampled at the window centres.',
  ),
  json: createSwitchFlag(
    ['--json'],
    'Prints the summary of each pair on standard output, as one line of JSON.',
  ),
  redo: createSwitchFlag(
    ['--redo'],
    'Overwrites outputs. Without it finished outputs are skipped.',
  ),
};

export const DEVICE_FLAGS = {
  adapter: createIntegerFlag(
    ['--gpuid', '--gid', '--gpu-id'],
    -1,
    255,
    'An adapter that "devices" lists. Default: -1, the fastest.',
  ),
  useCpu: createSwitchFlag(['--cpu'], 'Uses the fastest software adapter, even if there is a GPU.'),
  threadCount: createIntegerFlag(
    ['--nthreads'],
    0,
    1024,
    'The threads of a software adapter. Default: 0, one for each core.',
  ),
  batchesInFlight: createIntegerFlag(
    ['--nstreams'],
    1,
    64,
    'The number of batches that are queued on the GPU at once.',
  ),
  maxBatchRows: allowAutomatic(
    createIntegerFlag(['--nwdc'], 1, MAX_WINDOWS, 'The maximum number of window rows in a batch.'),
  ),
  maxBatchColumns: allowAutomatic(
    createIntegerFlag(
      ['--nwac'],
      1,
      MAX_WINDOWS,
      'The maximum number of window columns in a batch.',
    ),
  ),
  memoryGigabytes: allowAutomatic(
    createDecimalFlag(['--mmapsize'], 0.05, 4096, 'The GPU memory budget, in GB.'),
  ),
  useMmap: createIntegerFlag(['--usemmap'], 0, 1, IGNORED_FLAG),
  fixXml: createSwitchFlag(['--fix-xml', '--fix-image-xml'], IGNORED_FLAG),
  fixVrt: createSwitchFlag(['--fix-vrt', '--fix-image-vrt'], IGNORED_FLAG),
};

export const RUN_FLAGS = {
  ...INPUT_FLAGS,
  ...METADATA_FLAGS,
  ...TERRAIN_FLAGS,
  ...GROSS_FLAGS,
  ...OUTPUT_FLAGS,
  ...STEP_FLAGS,
  ...DEVICE_FLAGS,
};

/** The flags of `driftscope run` that were given, each checked on its own. */
export type RunFlags = FlagValues<typeof RUN_FLAGS> & ParamFlagValues;

export function readRunFlags(args: readonly string[]): RunFlags {
  return readFlags(args, { ...RUN_FLAGS, ...PARAM_FLAGS });
}

/** The gross source that `flags` select without a file. An offset of zero is explicit too. */
export function parseGrossFlags(flags: RunFlags): GrossSource | undefined {
  if (flags.gross === 'auto') return { kind: 'auto' };
  return flags.gross === '0' || '--aa' in flags || '--rr' in flags
    ? { kind: 'constant' }
    : undefined;
}

import { pair, type AxisPair } from '../core/axes';

export const METHODS = ['adaptive', 'precise', 'coherent', 'ampcor'] as const;
export type MethodName = (typeof METHODS)[number];

/** In the region's pairs, this value leaves an axis to be worked out, as in ISCE. */
export const AUTOMATIC = -1;

export interface Params {
  readonly method: MethodName;
  readonly window: AxisPair;
  readonly search: AxisPair;
  readonly skip: AxisPair;
  readonly rawOversampling: number;
  /** 0 leaves it to the method: continuous, or 32 for `ampcor`. */
  readonly surfaceOversampling: number;
  readonly snrBox: number;
  readonly margin: number;
  readonly start: AxisPair;
  readonly end: AxisPair;
  readonly count: AxisPair;
  readonly useCenter: boolean;
  readonly coverRegion: boolean;
  readonly grossOffset: AxisPair;
  readonly mergeGross: boolean;
  readonly minWindowScale: number;
  readonly maxWindowScale: number;
  readonly deramp: 'magnitude' | 'linear' | 'none';
  readonly derampAxis: 'azimuth' | 'range' | 'both';
  readonly algorithm: 'fft' | 'direct';
  readonly workflow: 'two-pass' | 'one-pass';
  readonly zoomSearch: number;
  readonly peakFit: 'fft' | 'sinc';
}
export type ParamName = keyof Params;

interface ParamDescription<Value> {
  readonly label: string;
  readonly help: string;
  /** `main` is always shown. A group with the name of a method is read only by that method. */
  readonly group: 'main' | 'quality' | 'region' | 'gross' | 'adaptive' | 'ampcor';
  readonly default: Value;
}

interface Bounded {
  readonly min: number;
  readonly max: number;
  readonly unit?: string;
}

/** The spellings of one command-line flag; the first is the one that Driftscope writes. */
export type Flags = readonly [string, ...string[]];

export interface NumberParam extends ParamDescription<number>, Bounded {
  readonly kind: 'integer' | 'decimal';
  readonly flags: Flags;
}
export interface PairParam extends ParamDescription<AxisPair>, Bounded {
  readonly kind: 'pair';
  readonly flags: { readonly azimuth: Flags; readonly range: Flags };
}
export interface SwitchParam extends ParamDescription<boolean> {
  readonly kind: 'switch';
  readonly flags: Flags;
}
export interface ChoiceParam<Choice extends string = string> extends ParamDescription<Choice> {
  readonly kind: 'choice';
  /** In the order of ISCE's integer codes. */
  readonly choices: readonly Choice[];
  readonly flags: Flags;
}

type SpecByType<Value> = [Value] extends [boolean]
  ? SwitchParam
  : [Value] extends [number]
    ? NumberParam
    : [Value] extends [string]
      ? ChoiceParam<Value>
      : PairParam;

const MAX_IMAGE_SIZE = 10_000_000;

/** Every parameter, once. The form, validation, URL, saved files and command line all read it. */
export const PARAM_TABLE: { readonly [Name in ParamName]: SpecByType<Params[Name]> } = {
  method: {
    kind: 'choice',
    label: 'Method',
    help: 'Adaptive deforms and resizes each window, precise matches amplitudes in a fixed window, coherent matches complex samples, ampcor gives ISCE’s numbers.',
    group: 'main',
    choices: METHODS,
    default: 'adaptive',
    flags: ['--method'],
  },
  window: {
    kind: 'pair',
    label: 'Window',
    help: 'The patch that is matched. Larger is more precise; smaller resolves finer motion.',
    group: 'main',
    unit: 'px',
    min: 4,
    max: 1024,
    default: pair(64),
    flags: { azimuth: ['--wh'], range: ['--ww'] },
  },
  search: {
    kind: 'pair',
    label: 'Search',
    help: 'How far to look each way. It must exceed the largest offset left after the gross offset.',
    group: 'main',
    unit: '± px',
    min: 0,
    max: 256,
    default: pair(20),
    flags: { azimuth: ['--sh'], range: ['--sw'] },
  },
  skip: {
    kind: 'pair',
    label: 'Skip',
    help: 'The step between windows, and so the cell size of the result.',
    group: 'main',
    unit: 'px',
    min: 1,
    max: 100_000,
    default: pair(64),
    flags: { azimuth: ['--kh'], range: ['--kw'] },
  },
  rawOversampling: {
    kind: 'integer',
    label: 'Raw oversampling',
    help: 'Oversamples the images before magnitudes are taken. 2 stops the pull toward whole pixels.',
    group: 'main',
    unit: '×',
    min: 1,
    max: 4,
    default: 2,
    flags: ['--raw-osf', '--raw-over-samp-factor'],
  },
  surfaceOversampling: {
    kind: 'integer',
    label: 'Surface oversampling',
    help: 'Rounds the peak to 1/(raw × surface) px. 0 is automatic: continuous, or 32 for ampcor.',
    group: 'main',
    unit: '×',
    min: 0,
    max: 1024,
    default: 0,
    flags: ['--oo', '--corr-osf', '--corr-over-samp-factor'],
  },
  snrBox: {
    kind: 'integer',
    label: 'SNR box',
    help: 'The side of the square around the peak whose mean square is the noise in the SNR.',
    group: 'quality',
    unit: 'px',
    min: 3,
    max: 513,
    default: 21,
    flags: ['--corr-stat-size'],
  },
  margin: {
    kind: 'integer',
    label: 'Margin',
    help: 'A border of the image to leave out.',
    group: 'region',
    unit: 'px',
    min: 0,
    max: MAX_IMAGE_SIZE,
    default: 0,
    flags: ['--mm'],
  },
  start: {
    kind: 'pair',
    label: 'Start pixel',
    help: 'Where the first window begins. -1 is automatic: margin plus search.',
    group: 'region',
    unit: 'px',
    min: AUTOMATIC,
    max: MAX_IMAGE_SIZE,
    default: pair(AUTOMATIC),
    flags: { azimuth: ['--startpixeldw'], range: ['--startpixelac'] },
  },
  end: {
    kind: 'pair',
    label: 'End pixel',
    help: 'The pixel that windows stay short of. -1 is automatic: the far margin less the search.',
    group: 'region',
    unit: 'px',
    min: AUTOMATIC,
    max: MAX_IMAGE_SIZE,
    default: pair(AUTOMATIC),
    flags: { azimuth: ['--endpixeldw'], range: ['--endpixelac'] },
  },
  count: {
    kind: 'pair',
    label: 'Window count',
    help: 'The number of windows. -1 computes it from the end pixel.',
    group: 'region',
    min: AUTOMATIC,
    max: MAX_IMAGE_SIZE,
    default: pair(AUTOMATIC),
    flags: { azimuth: ['--nwd'], range: ['--nwa'] },
  },
  useCenter: {
    kind: 'switch',
    label: 'Start and end are centres',
    help: 'Reads the start and end pixels as window centres instead of corners.',
    group: 'region',
    default: false,
    flags: ['--use-center'],
  },
  coverRegion: {
    kind: 'switch',
    label: 'Cover the region',
    help: 'Uses every window that fits before the end pixel. ISCE omits the last one on each axis.',
    group: 'region',
    default: false,
    flags: ['--cover-region'],
  },
  grossOffset: {
    kind: 'pair',
    label: 'Gross offset',
    help: 'A known constant shift of the secondary. The search is centred on it.',
    group: 'gross',
    unit: 'px',
    min: -MAX_IMAGE_SIZE,
    max: MAX_IMAGE_SIZE,
    default: pair(0),
    flags: { azimuth: ['--aa'], range: ['--rr'] },
  },
  mergeGross: {
    kind: 'switch',
    label: 'Merge gross offset',
    help: 'Adds the gross offset that you gave into the exported ISCE offsets file.',
    group: 'gross',
    default: false,
    flags: ['--mg', '--merge-gross-offset'],
  },
  minWindowScale: {
    kind: 'decimal',
    label: 'Min window scale',
    help: 'The smallest window, as a factor of the nominal one. It is used where the motion varies.',
    group: 'adaptive',
    unit: '×',
    min: 0.125,
    max: 1,
    default: 0.25,
    flags: ['--min-window-scale'],
  },
  maxWindowScale: {
    kind: 'decimal',
    label: 'Max window scale',
    help: 'The largest window, as a factor of the nominal one. It is used where the match is weak.',
    group: 'adaptive',
    unit: '×',
    min: 1,
    max: 4,
    default: 2,
    flags: ['--max-window-scale'],
  },
  deramp: {
    kind: 'choice',
    label: 'Deramp',
    help: 'Before oversampling: take magnitudes (safe for TOPS), remove a linear phase, or do nothing.',
    group: 'ampcor',
    choices: ['magnitude', 'linear', 'none'],
    default: 'magnitude',
    flags: ['--deramp', '--drmp'],
  },
  derampAxis: {
    kind: 'choice',
    label: 'Deramp axis',
    help: 'The axes along which the linear deramp removes the phase.',
    group: 'ampcor',
    choices: ['azimuth', 'range', 'both'],
    default: 'both',
    flags: ['--drmp-axis', '--deramp-axis'],
  },
  algorithm: {
    kind: 'choice',
    label: 'Algorithm',
    help: 'Correlate by FFT or by direct sums. The results are equal.',
    group: 'ampcor',
    choices: ['fft', 'direct'],
    default: 'fft',
    flags: ['--alg', '--algorithm'],
  },
  workflow: {
    kind: 'choice',
    label: 'Workflow',
    help: 'Two-pass finds the whole-pixel peak first; one-pass oversamples the whole search area.',
    group: 'ampcor',
    choices: ['two-pass', 'one-pass'],
    default: 'two-pass',
    flags: ['--wf', '--workflow'],
  },
  zoomSearch: {
    kind: 'integer',
    label: 'Zoom search',
    help: 'The half search range of the oversampled second pass.',
    group: 'ampcor',
    unit: '± px',
    min: 1,
    max: 16,
    default: 4,
    flags: ['--corr-srch-size'],
  },
  peakFit: {
    kind: 'choice',
    label: 'Peak fit',
    help: 'Oversample the surface by FFT zero padding or by a windowed sinc.',
    group: 'ampcor',
    choices: ['fft', 'sinc'],
    default: 'fft',
    flags: ['--corr-osm', '--corr-over-samp-method'],
  },
};

export const PARAM_NAMES = Object.keys(PARAM_TABLE) as ParamName[];

/** The only method that reads the parameter, or undefined if all do. */
export function getParamMethod(name: ParamName): MethodName | undefined {
  return METHODS.find((method) => method === PARAM_TABLE[name].group);
}

export function isParamUsed(name: ParamName, method: MethodName): boolean {
  return (getParamMethod(name) ?? method) === method;
}

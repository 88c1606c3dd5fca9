import { BAND_TABLE } from '../../model/offset-field';
import type { LayerId, LayerStyle } from './app-state';
import type { FieldSource } from './field-set';
import type { Scene } from './scene';

export interface LayerSpec {
  readonly label: string;
  readonly help: string;
  /** The digit that switches it on and off. */
  readonly key?: string;
  readonly defaults: LayerStyle;
  /** Values of either sign, so the scale can be centred on zero instead of made logarithmic. */
  readonly isSigned?: boolean;
  /** Set if it depends neither on the chosen unit nor on the data. */
  readonly unit?: string;
  /** Default: whether a run or the live patch is shown. */
  isAvailable?(this: void, scene: Scene): boolean;
}

/** Whether a run is shown and has what `getPart` selects. */
const requireRun =
  (getPart: (source: FieldSource) => unknown = Boolean) =>
  ({ shown }: Scene) =>
    Boolean(shown && getPart(shown.source));
const getSource = ({ shown, patch }: Scene) => (shown ?? patch)?.source;

function hasStrain(scene: Scene): boolean {
  const source = getSource(scene);
  return source?.layout.kind === 'grid' || source?.results.azimuthByAzimuth !== undefined;
}

const IMAGE = { table: 'grey', opacity: 1, clipPercent: 1 } as const;
const OFFSET = { defaults: { table: 'vik', isCentred: true }, isSigned: true } as const;
const STRIPES = {
  ...OFFSET,
  help: 'What destriping subtracted.',
  unit: 'px',
  isAvailable: requireRun(({ stripes }) => stripes),
};
const SMOOTH = {
  ...OFFSET,
  help: 'The inverse-variance mean of the windows that cover each cell.',
  isAvailable: requireRun(({ layout }) => layout.kind === 'grid'),
};
const GROSS = {
  ...OFFSET,
  help: 'Where each search was centred.',
  unit: 'px',
  isAvailable: requireRun(),
};
const GEOMETRIC = {
  help: 'The offset that orbits and terrain predict for stable ground. The other layers leave it out.',
  defaults: { table: 'roma', isCentred: false },
  isSigned: true,
  unit: 'px',
  isAvailable: requireRun(({ geometric }) => geometric),
} as const;
const DISPLACEMENT_HELP = 'From the first date to the chosen one.';
const VELOCITY_HELP = 'The slope of the line that is fitted to the time series.';
const STRAIN_HELP = 'It follows the unit: in pixel geometry, on the ground, or as a rate.';

/** In the order of the layers panel. */
export const LAYER_TABLE: Record<LayerId, LayerSpec> = {
  azimuth: {
    label: BAND_TABLE.azimuth.label,
    help: 'Positive is down the image, toward later lines.',
    key: '1',
    ...OFFSET,
  },
  range: {
    label: BAND_TABLE.range.label,
    help: 'Positive is to the right in the image, toward later samples.',
    key: '2',
    ...OFFSET,
  },
  up: {
    label: 'Up',
    help: 'The rise of motion that follows the surface of the DEM.',
    ...OFFSET,
    isAvailable: ({ units }) => units.labels.up !== undefined,
  },
  magnitude: {
    label: 'Magnitude',
    help: 'The length of the offset.',
    key: '3',
    defaults: { table: 'batlow' },
  },
  arrows: {
    label: 'Arrows',
    help: 'The upper bound gets a full-length arrow; offsets under the lower one get none.',
    key: '4',
    defaults: { opacity: 1 },
  },
  snr: {
    label: BAND_TABLE.snr.label,
    help: `${BAND_TABLE.snr.description} Rejected windows are shown too.`,
    key: '5',
    defaults: { table: 'lipari' },
    unit: '',
  },
  peak: {
    label: BAND_TABLE.peak.label,
    help: `${BAND_TABLE.peak.description} Rejected windows are shown too.`,
    key: '6',
    defaults: { table: 'lipari' },
    unit: '',
  },
  sigma: {
    label: 'Sigma',
    help: 'The standard error of the offset, on the axis where it is larger.',
    key: '7',
    defaults: { table: 'batlow', isLog: true },
    unit: 'px',
  },
  status: {
    label: 'Status',
    help: 'The quality flag of each window.',
    key: '8',
    defaults: {},
    unit: '',
  },
  coherence: {
    label: BAND_TABLE.coherence.label,
    help: BAND_TABLE.coherence.description,
    defaults: { table: 'lipari' },
    unit: '',
    isAvailable: ({ hasCoherence }) => hasCoherence,
  },
  windowSize: {
    label: 'Window size',
    help: 'The side of the window that was used: small where the motion varies, large where the match is weak. It is the geometric mean of both axes.',
    defaults: { table: 'batlow', isLog: true, clipPercent: 0 },
    unit: 'px',
    isAvailable: (scene) => getSource(scene)?.results.azimuthWindow !== undefined,
  },
  shear: {
    label: 'Shear',
    help: `The maximum shear strain. ${STRAIN_HELP}`,
    defaults: { table: 'lipari' },
    isAvailable: hasStrain,
  },
  divergence: {
    label: 'Divergence',
    help: `The relative change of area: positive is extension. ${STRAIN_HELP}`,
    ...OFFSET,
    isAvailable: hasStrain,
  },
  rotation: {
    label: 'Rotation',
    help: `In radians: positive is counterclockwise in the image. ${STRAIN_HELP}`,
    ...OFFSET,
    isAvailable: hasStrain,
  },
  disagreement: {
    label: 'Disagreement',
    help: 'The length of the sum of the forward and backward offsets. Rejected windows are shown too.',
    defaults: { table: 'batlow' },
    unit: 'px',
    isAvailable: requireRun(({ results }) => results.disagreement),
  },
  stripesAzimuth: { label: 'Azimuth stripes', ...STRIPES },
  stripesRange: { label: 'Range stripes', ...STRIPES },
  smoothAzimuth: { label: 'Smooth azimuth', ...SMOOTH },
  smoothRange: { label: 'Smooth range', ...SMOOTH },
  grossAzimuth: { label: 'Gross azimuth', ...GROSS },
  grossRange: { label: 'Gross range', ...GROSS },
  geometricAzimuth: { label: 'Geometric azimuth', ...GEOMETRIC },
  geometricRange: { label: 'Geometric range', ...GEOMETRIC },
  prior: {
    label: 'Prior',
    help: 'The length of the offset that the prior velocity map predicts.',
    defaults: { table: 'batlow' },
    isAvailable: requireRun(({ prior }) => prior),
  },
  priorDifference: {
    label: 'Difference from prior',
    help: 'The length of the measured offset minus the one that the prior velocity map predicts.',
    defaults: { table: 'batlow' },
    isAvailable: requireRun(({ prior }) => prior),
  },
  displacement: {
    label: 'Displacement',
    help: 'The length of the displacement from the first date to the chosen one.',
    defaults: { table: 'batlow' },
  },
  displacementAzimuth: { label: 'Azimuth displacement', help: DISPLACEMENT_HELP, ...OFFSET },
  displacementRange: { label: 'Range displacement', help: DISPLACEMENT_HELP, ...OFFSET },
  displacementUp: { label: 'Up displacement', help: DISPLACEMENT_HELP, ...OFFSET },
  velocity: { label: 'Mean velocity', help: VELOCITY_HELP, defaults: { table: 'batlow' } },
  velocityAzimuth: { label: 'Azimuth velocity', help: VELOCITY_HELP, ...OFFSET },
  velocityRange: { label: 'Range velocity', help: VELOCITY_HELP, ...OFFSET },
  velocityUp: { label: 'Up velocity', help: VELOCITY_HELP, ...OFFSET },
  velocitySigma: {
    label: 'Velocity sigma',
    help: 'The standard error of the mean velocity, in the component where it is largest.',
    defaults: { table: 'batlow', isLog: true },
  },
  closure: {
    label: 'Closure residual',
    help: 'The RMS difference between the pairs and the time series.',
    defaults: { table: 'lipari' },
  },
  pairCount: {
    label: 'Pairs used',
    help: 'The number of pairs that were used for the time series of each cell.',
    defaults: { table: 'batlow', clipPercent: 0 },
  },
  amplitude: {
    label: 'Reference amplitude',
    help: 'Complex images are shown in dB, real ones as they are stored.',
    key: '9',
    defaults: IMAGE,
    isAvailable: ({ reference }) => reference !== undefined,
  },
  secondary: {
    label: 'Secondary amplitude',
    help: 'Switch it on and off over the reference to see what moved.',
    key: '0',
    defaults: IMAGE,
    isAvailable: ({ secondary }) => secondary !== undefined,
  },
  before: {
    label: 'Red/cyan, before',
    help: 'The reference in red and the secondary in cyan. Fringes show what moved.',
    defaults: IMAGE,
    isAvailable: ({ secondary }) => secondary !== undefined,
  },
  after: {
    label: 'Red/cyan, after',
    help: 'The same with the offsets applied. Ground that was matched turns grey.',
    defaults: IMAGE,
    isAvailable: ({ secondary, shown }) => Boolean(secondary && shown),
  },
  phase: {
    label: 'Interferogram phase',
    help: 'Of the reference times the conjugate secondary. Drag the divider to compare before and after the correction.',
    defaults: { table: 'cyclic', opacity: 1, min: -Math.PI, max: Math.PI, boundsUnit: 'rad' },
    unit: 'rad',
    isAvailable: ({ isComplexPair = false }) => isComplexPair,
  },
  pairCoherence: {
    label: 'Interferogram coherence',
    help: 'From blocks of 8 × 8 samples, so unrelated ground reads about 0.15. Drag the divider to compare before and after the correction.',
    defaults: { table: 'grey', opacity: 1, min: 0, max: 1, boundsUnit: '' },
    isAvailable: ({ isComplexPair = false }) => isComplexPair,
  },
  hillshade: {
    label: 'Hillshade',
    help: 'The DEM, lit from the north-west.',
    defaults: IMAGE,
    isAvailable: ({ hasDem = false }) => hasDem,
  },
};

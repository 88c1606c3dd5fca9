import { QUALITY_FLAG_NAMES } from '../../model/quality-flags';
import { hasPostprocessing, NO_POSTPROCESSING } from '../../model/postprocess-options';
import { AXES, type Axis } from '../../core/axes';
import { BAND_TABLE, Status, STATUS_NAMES, type BandName } from '../../model/offset-field';
import type { RunRecord } from '../../model/run-record';
import { getGrossBand, type WindowGrid } from '../../model/window-grid';
import { listStrainBands, listWindowBands } from './export-product';
import { createIsceRaster, listIsceRasterNames } from './isce-raster';
import { createBand, formatCodes, type Band, type OutputFile } from './output-file';
import { createRunSummaryFile, type Provenance } from './run-summary';

/** What each raster adds to the output name, as in `cuDenseOffsets.py`. `geometric`, `status`, `rangeVariance`, `window` and `strain` are Driftscope's additions. */
export const ISCE_SUFFIXES = {
  offsets: '.bip',
  gross: '_gross.bip',
  geometric: '_geometric.bip',
  snr: '_snr.bip',
  peak: '_peak.bip',
  covariance: '_cov.bip',
  /** MintPy reads a range sigma from band 1 alone, and takes the root only of `*cov.bip`. */
  rangeVariance: '_range_cov.bip',
  status: '_status.bip',
  /** Written only after a backward check. */
  disagreement: '_disagreement.bip',
  /** What destriping subtracted. */
  stripes: '_stripes.bip',
  window: '_window.bip',
  strain: '_strain.bip',
} as const;

/** Written only after quality steps, beside the raw rasters. They include gross offsets, and leave out geometric ones. */
export const FILTERED_SUFFIXES = {
  offsets: '_filtered.bip',
  status: '_filtered_status.bip',
} as const;

const COVARIANCE_BANDS = ['azimuthVariance', 'rangeVariance', 'covariance'] as const;

/** Every name that `createIsceFiles` may return. */
export function listIsceFileNames(name: string): string[] {
  const suffixes = [...Object.values(ISCE_SUFFIXES), ...Object.values(FILTERED_SUFFIXES)];
  return [...suffixes.flatMap((suffix) => listIsceRasterNames(name + suffix)), `${name}.json`];
}

/** The files that `cuDenseOffsets.py` writes, `NAME.bip` first, a status raster and `NAME.json`. */
export function createIsceFiles(
  run: RunRecord<WindowGrid>,
  name: string,
  provenance: Provenance = {},
): OutputFile[] {
  const { results, layout, geometric } = run;
  const { steps = NO_POSTPROCESSING, processed } = provenance;
  const stripes = processed?.stripes;
  const given = {
    azimuth: getGrossBand(run.givenGross, 'azimuth', results.status.length),
    range: getGrossBand(run.givenGross, 'range', results.status.length),
  };
  const createRaster = (suffix: string, bands: Band[]) =>
    createIsceRaster(
      name + suffix,
      layout.count,
      bands.map((band) => ({ ...band, unit: band.unit.replace('px', 'pixels') })),
    );
  const getBand = (band: BandName) => createBand(band, results[band]);
  const windowBands = listWindowBands(run);
  const filtered =
    processed && hasPostprocessing(steps)
      ? [
          ...createRaster(
            FILTERED_SUFFIXES.offsets,
            createAxisBands(geometric ? 'motion' : 'total offset', (axis) => processed[axis]),
          ),
          ...createRaster(FILTERED_SUFFIXES.status, [
            createStatusBand(QUALITY_FLAG_NAMES, processed.flags),
          ]),
        ]
      : [];
  return [
    ...createRaster(
      ISCE_SUFFIXES.offsets,
      AXES.map((axis) => createBand(axis, createOffsetBand(run, axis, given[axis]))),
    ),
    ...createRaster(
      ISCE_SUFFIXES.gross,
      createAxisBands('gross offset', (axis) => given[axis]),
    ),
    ...(geometric
      ? createRaster(
          ISCE_SUFFIXES.geometric,
          createAxisBands('geometric offset', (axis) => geometric[axis]),
        )
      : []),
    ...createRaster(ISCE_SUFFIXES.snr, [{ ...getBand('snr'), name: BAND_TABLE.snr.label }]),
    ...createRaster(ISCE_SUFFIXES.peak, [{ ...getBand('peak'), name: 'normalised peak' }]),
    ...createRaster(ISCE_SUFFIXES.covariance, COVARIANCE_BANDS.map(getBand)),
    ...createRaster(ISCE_SUFFIXES.rangeVariance, [getBand('rangeVariance')]),
    ...createRaster(ISCE_SUFFIXES.status, [createStatusBand(STATUS_NAMES, results.status)]),
    ...(windowBands.length > 0 ? createRaster(ISCE_SUFFIXES.window, windowBands) : []),
    ...createRaster(ISCE_SUFFIXES.strain, listStrainBands({ run, processed })),
    ...(results.disagreement
      ? createRaster(ISCE_SUFFIXES.disagreement, [
          { name: 'disagreement', unit: 'px', values: results.disagreement },
        ])
      : []),
    ...(stripes
      ? createRaster(
          ISCE_SUFFIXES.stripes,
          createAxisBands('stripes', (axis) => stripes[axis]),
        )
      : []),
    ...filtered,
    createRunSummaryFile(run, name, provenance),
  ];
}

function createAxisBands(subject: string, getValues: (axis: Axis) => Float32Array): Band[] {
  return AXES.map((axis) => ({
    ...createBand(axis, getValues(axis)),
    name: `${axis} ${subject}`,
  }));
}

function createStatusBand(names: readonly string[], values: Uint8Array): Band {
  return { name: `status: ${formatCodes(names)}`, unit: '', values };
}

function createOffsetBand(
  { params, results, geometric }: RunRecord,
  axis: Axis,
  given: Float32Array,
): Float32Array {
  // ISCE has no status, so under `ampcor` the weak and edge windows keep their values.
  const keepsAllWindows = params.method === 'ampcor';
  const grossWeight = params.mergeGross ? 0 : 1;
  const { [axis]: offsets, status } = results;
  const band = new Float32Array(offsets.length);
  for (let index = 0; index < band.length; index++) {
    const isKept = keepsAllWindows || status[index] === Status.ok;
    const total = offsets[index] + (geometric?.[axis][index] ?? 0);
    band[index] = isKept ? total - grossWeight * given[index] : NaN;
  }
  return band;
}

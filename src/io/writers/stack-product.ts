// A stack's time series in metres, or in pixels where the grid has no ground unit.
import { ZERO, type AxisPair } from '../../core/axes';
import { formatPair } from '../../core/format';
import { isBulkShift, isRawPair } from '../../geometry/alignment';
import { createConversion } from '../../geometry/conversion';
import { flattenJacobian } from '../../geometry/jacobian';
import { createMapMesh } from '../../geometry/map-mesh';
import { isGeocoded, UNITS } from '../../geometry/units';
import { createWindowGeometry, requireGround } from '../../geometry/window-geometry';
import type { GeocodeOptions } from '../../model/geocode-options';
import { createPendingField } from '../../model/offset-field';
import type { RasterInfo } from '../../model/raster';
import type { RunRecord } from '../../model/run-record';
import type { StackField, StackResult } from '../../model/stack';
import type { UnitChoice } from '../../model/unit-choice';
import { windowCentre, type WindowGrid } from '../../model/window-grid';
import { orientWeights } from './geocoded-raster';
import { combineOffsets, listViewBands, type MotionInput } from './ground-bands';
import type { Band } from './output-file';

/** A stack's result with all that its units and exports need. Plain data. */
export interface StackRecord extends Pick<RunRecord, 'params' | 'ground'> {
  /** The first date, in whose pixels the windows lie. */
  readonly grid: RasterInfo;
  readonly layout: WindowGrid;
  readonly result: StackResult;
}

export interface StackUnits extends Partial<UnitChoice> {
  /** Set if the product is to be written as a north-up map. */
  readonly geocode?: GeocodeOptions;
}

export type StackProduct = Awaited<ReturnType<typeof createStackProduct>>;

/** In radar geometry, a shift of a whole date is more likely misregistration than motion. */
function describeBulkShift({ grid, result }: StackRecord): string | undefined {
  const shifted = result.dates.find(({ misregistration }) => isBulkShift(misregistration));
  if (!shifted || result.isRegistered || isGeocoded(grid)) return undefined;
  return (
    `The whole scene of ${shifted.date.slice(0, 10)} is shifted by ${formatPair(shifted.misregistration, 1)} px. ` +
    'In radar geometry that is usually misregistration, so metres need a reference offset.'
  );
}

/** A velocity `unit` is that of the mean velocity. Any other gives metres, or pixels, per year. */
export async function createStackProduct(record: StackRecord, units: StackUnits = {}) {
  const { grid, params, layout, ground, result } = record;
  const scene = { reference: grid, secondary: grid };
  const isRaw = isRawPair(scene);
  const empty = createPendingField(0);
  const run: RunRecord = {
    ...scene,
    params,
    layout,
    ground,
    gross: ZERO,
    givenGross: ZERO,
    results: empty,
    // A raw stack has been resampled onto its grid.
    geometric: isRaw ? empty : undefined,
  };
  const bulkShift = isRaw || units.zero ? undefined : describeBulkShift(record);
  const requested = units.unit === 'px' || units.unit === 'slant-m' ? units.unit : 'ground-m';
  const conversion = await createConversion(
    { run },
    { unit: bulkShift ? 'px' : requested, zero: 'motion', motion: units.motion },
  );
  const hasGeometry =
    conversion.unit === 'ground-m' && (conversion.motion ?? units.geocode ?? isGeocoded(grid));
  const geometry = hasGeometry ? await createWindowGeometry(run, units.motion) : undefined;

  let components = [
    'azimuth',
    { px: 'range', 'slant-m': 'slant range' }[conversion.unit as string] ?? 'ground range',
  ];
  // Without each window's geometry, the weights vary only with the column.
  const columnWeights = Array.from({ length: geometry ? 0 : layout.count.range }, (_, index) =>
    flattenJacobian(conversion.getJacobian(windowCentre(layout, index))),
  );
  let getWeights = (index: number, out: Float64Array) =>
    out.set(columnWeights[index % layout.count.range]);
  if (geometry) {
    const located = await requireGround(run);
    const mesh =
      units.geocode?.axes === 'grid'
        ? await createMapMesh(layout.count, located, units.geocode)
        : undefined;
    components = [
      ...(mesh ? ['grid east', 'grid north'] : ['east', 'north']),
      ...(geometry.motion === 'horizontal' ? [] : ['up']),
    ];
    getWeights = orientWeights(geometry, located, mesh?.projector);
  }
  const unit = conversion.symbol;
  const rateUnit = UNITS[units.unit ?? 'px'].perMetrePerDay && unit === 'm' ? units.unit! : 'm/yr';
  const velocity = {
    scale: UNITS[rateUnit].perMetrePerDay!,
    unit: unit === 'm' ? rateUnit : 'px/yr',
  };

  /** `count` cells of `field` from `start` on, times `scale`, as the offsets of a run. */
  function createInput(field: StackField, scale: number, start = 0, count = Infinity): MotionInput {
    const getValues = (name: keyof StackField) => field[name].subarray(start, start + count);
    const scaleVariance = (getFraction: (index: number) => number) =>
      getValues('variance').map((value, index) => scale ** 2 * value * getFraction(start + index));
    const results = {
      ...empty,
      azimuthVariance: scaleVariance((index) => result.azimuthFraction[index]),
      rangeVariance: scaleVariance((index) => 1 - result.azimuthFraction[index]),
      covariance: scaleVariance((index) => result.covarianceFraction[index]),
    };
    const [azimuth, range] = (['azimuth', 'range'] as const).map((axis) =>
      getValues(axis).map((value) => scale * value),
    );
    const flags = new Uint8Array(azimuth.length);
    return { run: { ...run, results }, conversion, pixels: { azimuth, range }, flags };
  }
  const relabel = (bands: readonly Band[], quantity: string, symbol: string) =>
    bands.map(({ name, values, unit: own }) => ({
      name: name.replace(/offset$/, quantity),
      unit: own && symbol,
      values,
    }));
  function combine(input: MotionInput, quantity: string, symbol: string, component?: number) {
    const names = component === undefined ? components : [components[component]];
    const first = 2 * (component ?? 0);
    const { values, sigmas } = combineOffsets(input, names, (index, weights) => {
      getWeights(index, weights);
      weights[0] = weights[first];
      weights[1] = weights[first + 1];
    });
    return { values: relabel(values, quantity, symbol), sigmas: relabel(sigmas, quantity, symbol) };
  }
  const getInput = (dateIndex?: number) =>
    dateIndex === undefined
      ? createInput(result.velocity, velocity.scale)
      : createInput(result.displacements[dateIndex], 1);

  return {
    ...record,
    /** The grid as a run without results, for what locates windows. */
    run,
    geocode: units.geocode,
    unit,
    velocityUnit: velocity.unit,
    components,
    motion: geometry?.motion,
    /** Why the values are pixels, although metres were requested. */
    withheld: requested === 'px' ? undefined : (bulkShift ?? conversion.withheld),
    /** One value for each window: of every component, or of the one at index `component`. */
    getDisplacement: (dateIndex: number, component?: number) =>
      combine(getInput(dateIndex), 'displacement', unit, component),
    getVelocity: () => combine(getInput(), 'velocity', velocity.unit),
    /** What `decomposeTracks` reads: of a date, or else of the velocity. */
    listViewBands(dateIndex?: number): Band[] {
      const bands = geometry ? listViewBands(getInput(dateIndex), geometry) : [];
      return dateIndex === undefined
        ? relabel(bands, 'velocity', velocity.unit)
        : relabel(bands, 'displacement', unit);
    },
    /** The components of an offset in pixels at one window. */
    convertOffset(cell: number, { azimuth, range }: AxisPair): number[] {
      const weights = new Float64Array(6);
      getWeights(cell, weights);
      return components.map(
        (_, index) => weights[2 * index] * azimuth + weights[2 * index + 1] * range,
      );
    },
    /** The components of one window at each date, NaN where it has none. */
    getSeries: (cell: number) =>
      result.dates.map(({ date }, dateIndex) => {
        const input = createInput(result.displacements[dateIndex], 1, cell, 1);
        const bands = combineOffsets(input, components, (_, weights) => getWeights(cell, weights));
        const [values, sigmas] = [bands.values, bands.sigmas].map((each) =>
          each.map((band) => band.values[0]),
        );
        return { date, values, sigmas };
      }),
  };
}

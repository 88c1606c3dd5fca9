import { pair, type AxisPair } from '../core/axes';
import type { Params } from '../model/parameter-table';
import type { Geolocation, RasterInfo } from '../model/raster';
import { FAULT, computeFaultOffset } from './fault-scene';
import { GLACIER, computeGlacierOffset } from './glacier-scene';
import type { OffsetFunction, Scene } from './simulate';

export const SAMPLE_NAMES = ['glacier', 'fault'] as const;
export type SampleName = (typeof SAMPLE_NAMES)[number];

export interface Sample {
  readonly title: string;
  readonly description: string;
  readonly scene: Scene;
  readonly truth: OffsetFunction;
  readonly dates: { readonly reference: string; readonly secondary: string };
  readonly info: Pick<RasterInfo, 'spacingMetres' | 'incidenceDegrees' | 'geolocation'>;
  /** Parameters that suit it. */
  readonly params: Partial<Params>;
  /** The positions of the initial pins. */
  readonly pins: readonly AxisPair[];
}

const METRES_PER_DEGREE = 111_320;
const RADIANS = Math.PI / 180;
/** Its sine is 0.625, which makes the samples' pixels square on the ground. */
const INCIDENCE_DEGREES = 38.682;

/** A right-looking radar on a descending pass, with its first pixel at the given coordinates. */
function createAcquisitionInfo(
  latitude: number,
  longitude: number,
  size: AxisPair,
  groundMetres: number,
) {
  const heading = 192 * RADIANS;
  const rows = [0, size.azimuth - 1];
  const columns = [0, size.range - 1];
  const corners = rows.flatMap((row) =>
    columns.map((column) => ({
      north: groundMetres * (row * Math.cos(heading) - column * Math.sin(heading)),
      east: groundMetres * (row * Math.sin(heading) + column * Math.cos(heading)),
    })),
  );
  const geolocation: Geolocation = {
    kind: 'grid',
    rows,
    columns,
    latitudes: corners.map(({ north }) => latitude + north / METRES_PER_DEGREE),
    longitudes: corners.map(
      ({ east }) => longitude + east / (METRES_PER_DEGREE * Math.cos(latitude * RADIANS)),
    ),
  };
  const spacingMetres = pair(groundMetres, 0.625 * groundMetres);
  return { geolocation, spacingMetres, incidenceDegrees: INCIDENCE_DEGREES };
}

export const SAMPLES: Readonly<Record<SampleName, Sample>> = {
  glacier: {
    title: 'Simulated glacier',
    description: 'Ice that flows at up to 2.1 m a day between stable rock, and calves into a lake.',
    scene: GLACIER,
    truth: computeGlacierOffset,
    dates: { reference: '2024-07-02T09:30:00Z', secondary: '2024-07-14T09:30:00Z' },
    info: createAcquisitionInfo(67.1, -50.05, GLACIER.size, 4),
    params: { window: pair(48), search: pair(10), skip: pair(16) },
    pins: [pair(520, 960), pair(180, 900), pair(640, 1440)],
  },
  fault: {
    title: 'Simulated fault',
    description: 'An earthquake that slipped 6 m (3 px) along a valley.',
    scene: FAULT,
    truth: computeFaultOffset,
    dates: { reference: '2023-01-28T03:35:00Z', secondary: '2023-02-09T03:35:00Z' },
    info: createAcquisitionInfo(35.3, -119.8, FAULT.size, 2),
    params: { window: pair(48), search: pair(6), skip: pair(16) },
    pins: [pair(380, 640), pair(600, 580), pair(250, 1130)],
  },
};

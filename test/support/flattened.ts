import { pair, type AxisPair } from '../../src/core/axes';
import { simulatePair, type Scene, type SimulatedPair } from '../../src/simulate/simulate';
import { encodeHdf5 } from './containers/hdf5';
import { createRandom } from '../../src/core/random';

export interface FlattenedPair extends SimulatedPair {
  /** Wrapped phases in radians, as in the layers of an OPERA CSLC. */
  readonly flatteningPhase: Float64Array;
  readonly carrierPhase: Float64Array;
}

/** Those of Sentinel-1 IW on OPERA's grid of 10 x 5 m. */
const OPERA_BANDWIDTH: AxisPair = pair(0.48, 0.8);
const DOPPLER_RATE = 0.0036;

/** Over relief, the flattening phase changes by many cycles a pixel, so its wrapped value is random. */
export function simulateFlattenedPair(scene: Scene): FlattenedPair {
  const simulated = simulatePair({ bandwidth: OPERA_BANDWIDTH, ...scene });
  const { azimuth: height, range: width } = scene.size;
  const random = createRandom(scene.seed ?? 7);
  const flatteningPhase = Float64Array.from(
    { length: height * width },
    () => 2 * Math.PI * random(),
  );
  const carrierPhase = flatteningPhase.map(
    (_, pixel) => (Math.PI * DOPPLER_RATE * Math.floor(pixel / width) ** 2) % (2 * Math.PI),
  );
  for (const samples of [simulated.reference, simulated.secondary]) {
    flatteningPhase.forEach((flattening, pixel) => {
      const phase = flattening + carrierPhase[pixel];
      const [real, imaginary] = samples.subarray(2 * pixel, 2 * pixel + 2);
      samples[2 * pixel] = real * Math.cos(phase) - imaginary * Math.sin(phase);
      samples[2 * pixel + 1] = real * Math.sin(phase) + imaginary * Math.cos(phase);
    });
  }
  return { ...simulated, flatteningPhase, carrierPhase };
}

/** An OPERA CSLC that holds `samples` and the phase layers of `simulated`. */
export function encodeOperaProduct(
  simulated: FlattenedPair,
  samples: Float32Array,
): Promise<Buffer> {
  const shape = [simulated.size.azimuth, simulated.size.range];
  const data = new Map([
    ['r', samples.filter((_, index) => index % 2 === 0)],
    ['i', samples.filter((_, index) => index % 2 === 1)],
  ]);
  return encodeHdf5({
    'data/VV': { data, shape },
    'data/flattening_phase': { data: simulated.flatteningPhase, shape, chunks: [100, 100] },
    'data/azimuth_carrier_phase': { data: simulated.carrierPhase, shape },
  });
}

import type { PortBuffer } from './ports';

/** Tables are computed here in float64: WGSL's sine and cosine may be off by 2e-4. */

export type Complex = readonly [real: number, imaginary: number];

export function computePhasor(turns: number): Complex {
  return [Math.cos(2 * Math.PI * turns), Math.sin(2 * Math.PI * turns)];
}

export function createComplexTable(name: string, values: readonly Complex[]): PortBuffer {
  return { name, element: 'vec2f', own: Float32Array.from(values.flat()) };
}

/** `name[k]` is exp(-2πik / length). */
export function createTwiddleTable(name: string, length: number): PortBuffer {
  return createComplexTable(
    name,
    Array.from({ length }, (_, k) => computePhasor(-k / length)),
  );
}

/** The gain of each bin that makes an unscaled forward and inverse transform convolve by `taps`. */
export function computeGains(taps: readonly Complex[]): Complex[] {
  const length = taps.length;
  const values = Float64Array.from(taps.flat());
  const twiddles = Float64Array.from(taps.flatMap((_, k) => computePhasor(-k / length)));
  return taps.map((_, bin) => {
    let real = 0;
    let imaginary = 0;
    for (let offset = 0, turn = 0; offset < values.length; offset += 2) {
      real += values[offset] * twiddles[turn] - values[offset + 1] * twiddles[turn + 1];
      imaginary += values[offset] * twiddles[turn + 1] + values[offset + 1] * twiddles[turn];
      turn += 2 * bin;
      if (turn >= values.length) turn -= values.length;
    }
    return [real / length, imaginary / length];
  });
}

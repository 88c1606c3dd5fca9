/** Uniformly distributed in [0, 1). */
export type Random = () => number;

/** A repeatable stream: the sfc32 generator, which passes PractRand with 128 bits of state. */
export function createRandom(seed: number): Random {
  const state = Int32Array.of(0x9e3779b9, 0x243f6a88, seed, 1);
  const random = () => {
    const output = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + output;
    return (output >>> 0) / 2 ** 32;
  };
  // Similar seeds give correlated first outputs, which are discarded.
  for (let round = 0; round < 16; round++) random();
  return random;
}

/** Independent standard normal values, by Marsaglia's polar method. */
export function generateNormalValues(count: number, random: Random): Float32Array<ArrayBuffer> {
  const values = new Float32Array(count);
  for (let index = 0; index < count;) {
    const x = 2 * random() - 1;
    const y = 2 * random() - 1;
    const square = x * x + y * y;
    if (square >= 1 || square === 0) continue;
    const scale = Math.sqrt((-2 * Math.log(square)) / square);
    values[index++] = x * scale;
    if (index < count) values[index++] = y * scale;
  }
  return values;
}

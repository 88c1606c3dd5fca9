import type { AxisPair } from '../../src/core/axes';

/** The coherence and phase of each block of `block` samples that lies `margin` inside the images. */
export function measureBlocks(
  first: Float32Array,
  second: Float32Array,
  size: AxisPair,
  block: AxisPair,
  margin: number,
) {
  const blocks = [];
  for (let top = margin; top + block.azimuth <= size.azimuth - margin; top += block.azimuth) {
    for (let left = margin; left + block.range <= size.range - margin; left += block.range) {
      let [real, imaginary, firstPower, secondPower] = [0, 0, 0, 0];
      for (let row = top; row < top + block.azimuth; row++) {
        for (let column = left; column < left + block.range; column++) {
          const index = 2 * (row * size.range + column);
          const [a, b, c, d] = [first[index], first[index + 1], second[index], second[index + 1]];
          real += a * c + b * d;
          imaginary += b * c - a * d;
          firstPower += a * a + b * b;
          secondPower += c * c + d * d;
        }
      }
      const coherence = Math.hypot(real, imaginary) / Math.sqrt(firstPower * secondPower) || 0;
      blocks.push({ coherence, phase: Math.atan2(imaginary, real) });
    }
  }
  const meanCoherence = blocks.reduce((sum, { coherence }) => sum + coherence, 0) / blocks.length;
  return { blocks, meanCoherence };
}

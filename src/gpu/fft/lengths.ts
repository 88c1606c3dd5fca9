/** A butterfly keeps its values in registers, which bounds the radix. */
const MAX_COMPOSITE_RADIX = 16;
const MAX_PRIME_RADIX = 31;
const MAX_FAST_PRIME = 7;

function factorise(n: number): number[] {
  for (let factor = 2; factor * factor <= n; factor++) {
    if (n % factor === 0) return [factor, ...factorise(n / factor)];
  }
  return n > 1 ? [n] : [];
}

/** Whether `length` factors into supported radices. Any other needs a longer convolution. */
export function hasRadices(length: number): boolean {
  return factorise(length).every((factor) => factor <= MAX_PRIME_RADIX);
}

/** The shortest length from `length` up that has only small factors. */
export function findFastLength(length: number): number {
  const isFast = factorise(length).every((factor) => factor <= MAX_FAST_PRIME);
  return isFast ? length : findFastLength(length + 1);
}

/** The radix of each stage: as few stages as possible, and then as even as possible. */
export function listRadices(length: number): number[] {
  const primes = factorise(length);
  if (length <= MAX_COMPOSITE_RADIX || primes.length === 1) return [length];
  const largestPrime = primes[primes.length - 1];
  const computeCost = (radices: number[]) => radices.reduce((sum, radix) => sum + 100 + radix, 0);
  let best = [largestPrime, ...listRadices(length / largestPrime)];
  for (let radix = 2 * largestPrime; radix <= MAX_COMPOSITE_RADIX; radix += largestPrime) {
    if (length % radix !== 0) continue;
    const radices = [radix, ...listRadices(length / radix)];
    if (computeCost(radices) < computeCost(best)) best = radices;
  }
  return best.toSorted((a, b) => a - b);
}

/** The largest divisor of `length` that is no more than its square root. */
export function findMiddleDivisor(length: number): number {
  let divisor = Math.floor(Math.sqrt(length));
  while (length % divisor !== 0) divisor--;
  return divisor;
}

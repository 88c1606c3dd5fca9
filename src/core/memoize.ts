const MAX_CACHE_ENTRIES = 256;

/** Caches a pure function's recent results, by the JSON of its argument unless `getKey` is given. */
export function memoize<Inputs extends unknown[], Output>(
  compute: (...inputs: Inputs) => Output,
  getKey: (...inputs: Inputs) => unknown = (...inputs) => inputs,
): (...inputs: Inputs) => Output {
  const cache = new Map<string, Output>();
  return (...inputs) => {
    const key = JSON.stringify(getKey(...inputs));
    const output = cache.get(key) ?? compute(...inputs);
    if (cache.size > MAX_CACHE_ENTRIES) cache.clear();
    cache.set(key, output);
    return output;
  };
}

/** Caches the last result, comparing the arguments by identity. */
export function memoizeLast<Inputs extends readonly unknown[], Output>(
  compute: (...inputs: Inputs) => Output,
): (...inputs: Inputs) => Output {
  let last: { inputs: Inputs; output: Output } | undefined;
  return (...inputs) => {
    if (!last?.inputs.every((input, index) => Object.is(input, inputs[index]))) {
      last = { inputs, output: compute(...inputs) };
    }
    return last.output;
  };
}

/** Computes again only when the arguments differ, by value, from the last ones. */
export function memoizeLastByValue<Args extends unknown[], T>(compute: (...args: Args) => T) {
  let last: { key: string; value: T } | undefined;
  return (...args: Args): T => {
    const key = JSON.stringify(args);
    if (last?.key !== key) last = { key, value: compute(...args) };
    return last.value;
  };
}

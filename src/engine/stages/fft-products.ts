import windowLib from '../../../shaders/lib/window.wgsl?raw';
import { computeArea, mapAxes } from '../../core/axes';
import { createCachedPlanner, getFftSizes, createPackedPort, planFft } from '../../gpu/fft/plan';
import type { WorkgroupLimits } from '../../gpu/fft/line-pass';
import { mapWrite, createReadPort, createWritePort, type Port } from '../../gpu/fft/ports';
import { recordPasses, getTemporaryBytes } from '../../gpu/fft/record';
import { Recorder } from '../../gpu/recorder';
import { createCellPerWindow } from './cells';
import { splitIntoChunks } from './chunks';
import { recordDirectProducts } from './direct-products';
import { getMaskBinding, type CrossCorrelationSums, type Search } from './search';

const WINDOW = '(u32(args.first) + item)';

/** The FFT's kernels compile for each new size, which takes longer than this much direct work. */
const FFT_SPECIALISATION_THRESHOLD = 2e9;
const CPU_FFT_COMPILATION_WORK = 5e9;

function createPlanePort(image: 'reference' | 'secondary', origin: 'reference' | 'search'): Port {
  return {
    code: `let at = windows[${WINDOW}].${origin} + vec2i(i32(index), i32(line));
      value.x = ${image}[args.${image}First + at.y * args.${image}Stride + at.x];`,
    bindings: [
      { name: image, element: 'f32' },
      { name: 'windows', element: 'Window' },
    ],
    libraries: [windowLib],
  };
}

const planProducts = createCachedPlanner(
  ({ window, lags }: Pick<Search, 'window' | 'lags'>, limits) => {
    const searched = mapAxes((axis) => window[axis] + lags[axis] - 1);
    const shared = {
      padTo: searched,
      isReal: true,
      itemFilter: {
        code: `args.hasMask == 0 || activeMask[${WINDOW}] != 0`,
        bindings: [{ name: 'activeMask', element: 'u32' }],
      },
    };
    const { transformSize, spectrumSize } = getFftSizes({ ...shared, size: searched });
    const createSpectraBuffer = (name: string) => ({
      ...createPackedPort(name, spectrumSize),
      own: 8 * computeArea(spectrumSize),
    });
    const [referenceSpectra, productSpectra] = [
      createSpectraBuffer('referenceSpectra'),
      createSpectraBuffer('productSpectra'),
    ];
    // Each factor is scaled before they meet, so that bright windows cannot overflow.
    const scale = 1 / Math.sqrt(computeArea(transformSize));
    const forward = { ...shared, direction: 'forward', scale } as const;
    const multiplied = mapWrite(
      createWritePort(productSpectra),
      `multiplyConjugate(value, referenceSpectra[item * ${computeArea(spectrumSize)}u + line * ${spectrumSize.range}u + index])`,
      ...createReadPort(referenceSpectra).bindings,
    );
    const toProducts = {
      code: `products[${WINDOW} * ${computeArea(lags)}u + line * ${lags.range}u + index] = value.x;`,
      bindings: [{ name: 'products', element: 'f32', isWritten: true }],
    };
    return [
      {
        ...forward,
        label: 'reference FFT',
        size: window,
        read: createPlanePort('reference', 'reference'),
        write: createWritePort(referenceSpectra),
      },
      {
        ...forward,
        label: 'secondary FFT',
        size: searched,
        read: createPlanePort('secondary', 'search'),
        write: multiplied,
      },
      {
        ...shared,
        direction: 'inverse' as const,
        label: 'inverse FFT',
        size: lags,
        read: createReadPort(productSpectra),
        write: toProducts,
      },
    ].flatMap((request) => planFft(request, limits).passes);
  },
);

/** The same sums as `recordDirectProducts`, by each window's own FFTs. */
export function recordFftProducts(
  recorder: Recorder,
  search: Search,
  limits: WorkgroupLimits,
): CrossCorrelationSums {
  const { reference, secondary, windows, windowCount, window, lags } = search;
  const { args, activeMask, fraction } = getMaskBinding(search);
  const passes = planProducts({ window, lags }, limits).map((pass) => ({
    ...pass,
    workPerItem: fraction * pass.workPerItem,
  }));
  const products = recorder.scratch('products', windowCount * computeArea(lags) * 4);
  for (const chunk of splitIntoChunks(search, getTemporaryBytes(passes))) {
    recordPasses(
      recorder,
      passes,
      { reference: reference.buffer, secondary: secondary.buffer, windows, activeMask, products },
      {
        ...args,
        ...chunk,
        referenceFirst: reference.first,
        referenceStride: reference.rowStride,
        secondaryFirst: secondary.first,
        secondaryStride: secondary.rowStride,
      },
    );
  }
  return { buffer: products, layout: createCellPerWindow(windowCount) };
}

export type RecordProducts = (recorder: Recorder, search: Search) => CrossCorrelationSums;

/** Sums products by FFT or directly, whichever is estimated to be faster. */
export function recordProducts(
  recorder: Recorder,
  search: Search,
  limits: WorkgroupLimits,
  recordDirect: RecordProducts = recordDirectProducts,
): CrossCorrelationSums {
  const { window, lags, windowCount } = search;
  const trial = new Recorder(recorder.isCpu);
  recordDirect(trial, { ...search, activeMask: undefined });
  const estimateFftWork = () =>
    planProducts({ window, lags }, limits).reduce(
      (sum, pass) => sum + windowCount * pass.workPerItem,
      0,
    );
  // A CPU's batches are short and its compilation is slow, so the whole run must repay that.
  const cpuCompilation = (CPU_FFT_COMPILATION_WORK * windowCount) / search.runWindowCount;
  const prefersFft = recorder.isCpu
    ? trial.work > cpuCompilation && trial.work > cpuCompilation + estimateFftWork()
    : trial.work > FFT_SPECIALISATION_THRESHOLD && trial.work > estimateFftWork();
  return prefersFft ? recordFftProducts(recorder, search, limits) : recordDirect(recorder, search);
}

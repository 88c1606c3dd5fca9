import { expect, test } from 'vitest';
import { pair, ZERO } from '../../src/core/axes';
import { METHOD_BY_NAME } from '../../src/engine/methods/method-table';
import { aliasedMethod } from '../../src/engine/methods/precise/aliased-method';
import { computeBlockShape } from '../../src/engine/scheduler/capacity';
import { recordBatch } from '../../src/engine/scheduler/record-batch';
import { buildKernelBody, buildKernelHeader, parseStorageBindings } from '../../src/gpu/kernel';
import type { Params } from '../../src/model/parameter-table';
import { parseParams } from '../../src/model/parameters';
import type { Raster } from '../../src/model/raster';
import { planGrid } from '../../src/model/window-grid';
import { getTestGpu } from '../support/gpu';

const METHODS = { ...METHOD_BY_NAME, aliased: aliasedMethod };

// WGSL names are linked to TypeScript by strings, which the type checker cannot verify.
test.each<[keyof typeof METHODS, string, Partial<Params>]>([
  ['coherent', 'CFloat32', { skip: pair(8) }],
  ['aliased', 'CFloat32', { search: pair(100), skip: pair(200) }],
  ['ampcor', 'CFloat32', { deramp: 'linear', algorithm: 'direct' }],
  ['ampcor', 'CFloat32', { deramp: 'magnitude', workflow: 'one-pass', window: pair(37) }],
  ['ampcor', 'Float32', {}],
])(
  '%s records valid WGSL and known buffers for %s with %j',
  async (name, sampleType, overrides) => {
    const { device, limits } = await getTestGpu();
    const image = { info: { height: 4000, width: 4000, sampleType } } as Raster;
    const params = parseParams({ method: name === 'aliased' ? 'precise' : name, ...overrides });
    const layout = planGrid(params, pair(4000));
    const request = { images: { reference: image, secondary: image }, params, layout, gross: ZERO };
    const context = { request, method: METHODS[name], limits, isPreview: true, scratchBytes: 1e9 };
    const { steps } = recordBatch(context, computeBlockShape(context, layout, pair(10))).recorder;
    expect(steps.length).toBeGreaterThan(10);
    const validated = new Set<string>();
    for (const { kernel, args = {}, buffers } of steps) {
      const code = `${buildKernelHeader(kernel, args)}\n${buildKernelBody(kernel)}`;
      const declared = [...parseStorageBindings(code).keys()];
      expect(declared, kernel.label).toEqual(expect.arrayContaining(Object.keys(buffers)));
      expect(Object.values(buffers), kernel.label).not.toContain(undefined);
      if (validated.has(code)) continue;
      validated.add(code);
      device.pushErrorScope('validation');
      device.createShaderModule({ code });
      expect((await device.popErrorScope())?.message, kernel.label).toBeUndefined();
    }
  },
);

// An `AppStore` without a browser: an in-memory database, the real analysis operations called in
// this thread, and an engine that returns offsets from a function.
import { createStore } from 'zustand';
import { createAppStore } from '../../src/app/create-app-store';
import { enqueueOpening, openImages } from '../../src/app/features/images/images';
import type { KeyValueStore } from '../../src/app/persistence/browser-storage';
import type { AppStore, Workers } from '../../src/app/store/app-store';
import { DEFAULT_LAYERS } from '../../src/app/store/layers';
import { createViewStore } from '../../src/app/store/view';
import * as analysisOperations from '../../src/app/workers/analysis/operations';
import type { PairHandle } from '../../src/app/workers/image-handle';
import type { ImageSource } from '../../src/app/workers/image-source';
import { runBlobTask } from '../../src/app/workers/pair-blob';
import type { CallOptions, Operation } from '../../src/app/workers/protocol';
import { serve } from '../../src/app/workers/serve';
import { computeIntervalDays } from '../../src/geometry/units';
import { mapAxes, pair, ZERO, type AxisPair } from '../../src/core/axes';
import type { RasterInfo } from '../../src/model/raster';
import { planLayout, type RunConfig } from '../../src/model/run-config';
import { createBulkSource, selectGrossSource } from '../../src/pipeline/resolve-run-config';
import { createSyntheticField } from './synthetic-field';
import type { RunUpdate } from '../../src/app/workers/engine/operations';

const { port1, port2 } = new MessageChannel();
serve(port1, { runBlobTask });
analysisOperations.connectReader({ slot: 0, port: port2 });

export class FakeDatabase implements KeyValueStore {
  readonly records = new Map<string, unknown>();
  isFull = false;

  async get(key: IDBValidKey) {
    return this.records.get(JSON.stringify(key));
  }
  async listKeys() {
    return [...this.records.keys()].map((key) => JSON.parse(key) as IDBValidKey);
  }
  async setMany(entries: [IDBValidKey, unknown][]) {
    if (this.isFull) throw new DOMException('The quota is exceeded.', 'QuotaExceededError');
    for (const [key, value] of entries) this.records.set(JSON.stringify(key), value);
  }
  async deleteMany(keys: IDBValidKey[]) {
    for (const key of keys) this.records.delete(JSON.stringify(key));
  }
}

interface FakeOptions {
  readonly database?: FakeDatabase;
  readonly bulkShift?: AxisPair;
  readonly getOffset?: (centre: AxisPair) => AxisPair;
}

export function createFakeApp(options: FakeOptions = {}): AppStore {
  const { database = new FakeDatabase(), bulkShift, getOffset = () => pair(1, 2) } = options;
  type EngineInput = { pair: PairHandle; config: RunConfig };
  const engine = {
    checkBulkShift: () => bulkShift,
    preload: () => {},
    computePreview: () => [],
    computeSuggestion: ({ config }: EngineInput) => ({
      params: { ...config.params, window: pair(48) },
      reasons: {},
    }),
    /** The ground moves by `getOffset` each day. */
    measureStackPair({ pair: { reference, secondary }, config }: EngineInput) {
      const days = computeIntervalDays({ reference: reference.info, secondary: secondary.info })!;
      const { layout, results } = createSyntheticField(
        planLayout(config, reference.info),
        (centre) => mapAxes((axis) => days * getOffset(centre)[axis]),
      );
      return { layout, results, gross: ZERO, givenGross: ZERO };
    },
    streamRun(
      { pair: { reference, secondary }, config }: EngineInput,
      { onUpdate }: CallOptions<RunUpdate>,
    ) {
      const infos = { reference: reference.info, secondary: secondary.info };
      const resolved = {
        ...config,
        gross: selectGrossSource(config, infos) ?? createBulkSource(bulkShift),
      };
      const { layout, results } = createSyntheticField(
        planLayout(config, reference.info),
        getOffset,
      );
      onUpdate?.({
        type: 'planned',
        config: resolved,
        field: { layout, results, gross: ZERO, givenGross: ZERO },
      });
      onUpdate?.({
        type: 'batch',
        batch: { results, runs: Uint32Array.of(0, results.status.length) },
      });
    },
  };
  let nextHandleId = 1;
  const workers = {
    async callEngine(name: keyof typeof engine, input: never, callOptions: never) {
      await Promise.resolve();
      return engine[name](input, callOptions);
    },
    async callAnalysis(
      name: keyof typeof analysisOperations,
      input: never,
      { onUpdate }: CallOptions<never> = {},
    ) {
      const operation: Operation = { ...analysisOperations }[name];
      return operation(input, { emit: onUpdate, transfer() {} } as never);
    },
    async callReader(_probe: string, { files: [{ path, file }] }: ImageSource) {
      return { contentId: path, fingerprint: `${path},${(file as File).lastModified}` };
    },
    registerImage: async (_source: ImageSource, id = nextHandleId++) => id,
    closeImage() {},
  } as unknown as Workers;
  return createAppStore({
    workers,
    database,
    view: createViewStore(),
    layers: createStore(() => DEFAULT_LAYERS),
  });
}

export function createSource(name: string, lastModified: number, date?: string): ImageSource {
  const info: RasterInfo = {
    name,
    ...(date && { date }),
    format: 'ENVI',
    height: 1024,
    width: 1024,
    sampleType: 'CFloat32',
    byteOrder: 'little',
  };
  return {
    plan: { info, layout: { kind: 'raw', path: name, offset: 0, pixelStride: 8, rowStride: 8192 } },
    files: [{ path: name, file: new File([], name, { lastModified }) }],
  };
}

/** Files with the same name and another `lastModified` are copies. */
export function openFakePair(
  app: AppStore,
  reference: string,
  secondary: string,
  lastModified = 0,
) {
  const sources = {
    reference: createSource(reference, lastModified),
    secondary: createSource(secondary, lastModified),
  };
  return enqueueOpening(app, () => openImages(app, sources));
}

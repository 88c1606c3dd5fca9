import { getErrorMessage, GpuError, InputError } from '../core/errors';
import { createEngine, type Engine, type EngineOptions } from '../engine/engine';
import { summariseAdapter, type AdapterSummary } from '../gpu/adapter';
import {
  listVisibleAdapters,
  selectAdapterName,
  VULKAN_ORDER_VARIABLES,
  type AdapterEnvironment,
} from './select-adapter';
import {
  LAVAPIPE_INSTALL_HINT,
  openSwiftShaderDevice,
  preloadVulkanLoader,
  registerSoftwareDrivers,
} from './software-drivers';

// With this extension SwiftShader takes seconds to compile a kernel (webgpu 0.6.2).
const DAWN_FLAGS = ['disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension'];

const HIGH_PERFORMANCE = { powerPreference: 'high-performance' } as const;

/** The names of the software adapters, the fastest first. */
const SOFTWARE_NAMES = [/llvmpipe/i, /swiftshader/i, /basic render/i];

/** The index in `SOFTWARE_NAMES`, or -1 for a GPU. */
const getSoftwareRank = (name: string) => SOFTWARE_NAMES.findIndex((each) => each.test(name));

export const isSwiftShader = (name: string) => /swiftshader/i.test(name);

export const NO_ADAPTER_MESSAGE =
  'No WebGPU adapter was found. With a GPU, install its Vulkan driver. ' +
  `Without one, Driftscope needs Mesa's lavapipe, or else Chrome. ${LAVAPIPE_INSTALL_HINT}`;

export async function createWebGpu(...flags: string[]): Promise<GPU> {
  preloadVulkanLoader();
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  return create([...DAWN_FLAGS, ...flags]);
}

type WebGpuFactory = typeof createWebGpu;

/** Dawn lists its adapters only in the error for a name that matches none (webgpu 0.6.2). */
async function listAdapterNames(create: WebGpuFactory): Promise<string[]> {
  registerSoftwareDrivers();
  const webgpu = await create('adapter=?');
  const listing = await Promise.try(() => webgpu.requestAdapter(HIGH_PERFORMANCE)).then(
    () => '',
    getErrorMessage,
  );
  return [...listing.matchAll(/name: '(.*)'/g)]
    .map(([, name]) => name)
    .sort((a, b) => getSoftwareRank(a) - getSoftwareRank(b));
}

async function getAdapterEnvironment(create: WebGpuFactory): Promise<AdapterEnvironment> {
  const { env, platform } = process;
  // Mesa's device-select layer moves the display's card first, which CUDA's numbering does not.
  if (env.CUDA_VISIBLE_DEVICES && !VULKAN_ORDER_VARIABLES.some((name) => env[name]))
    env.NODEVICE_SELECT = '1';
  return { names: await listAdapterNames(create), env, platform };
}

/** The adapters that `adapterIndex` counts, the fastest kind first. */
export async function listAdapters(create = createWebGpu): Promise<AdapterSummary[]> {
  const environment = await getAdapterEnvironment(create);
  const summaries: AdapterSummary[] = [];
  for (const index of listVisibleAdapters(environment)) {
    const name = environment.names[index];
    const webgpu = await create(`adapter=${name}`);
    const adapter = await webgpu.requestAdapter(HIGH_PERFORMANCE);
    if (adapter) summaries.push({ ...summariseAdapter(adapter), name });
  }
  return summaries;
}

export interface AdapterOptions {
  /** An index into `listAdapters()`. */
  readonly adapterIndex?: number;
  /** Uses the fastest software adapter, even if there is a GPU. It overrides `adapterIndex`. */
  readonly useCpu?: boolean;
  /** The threads of a software adapter. The first engine of a process sets them for all. */
  readonly threadCount?: number;
}

function findAdapterName(
  environment: AdapterEnvironment,
  { adapterIndex, useCpu }: AdapterOptions,
): string {
  if (environment.names.length === 0) throw new GpuError(NO_ADAPTER_MESSAGE);
  const name = useCpu
    ? environment.names.find((each) => getSoftwareRank(each) >= 0)
    : selectAdapterName(environment, adapterIndex);
  if (name !== undefined) return name;
  throw new InputError(
    `Running on the CPU needs Mesa's lavapipe, or else Chrome. ${LAVAPIPE_INSTALL_HINT}`,
  );
}

/** WebGPU in Node: the GPU if there is one, and the fastest software adapter otherwise. */
export async function openNodeWebGpu(
  options: AdapterOptions = {},
  create = createWebGpu,
): Promise<GPU> {
  const { adapterIndex, useCpu, threadCount } = options;
  if (threadCount) process.env.LP_NUM_THREADS = String(threadCount);
  // A host with a GPU loads no software driver, which would add to its start-up.
  if (!useCpu && adapterIndex === undefined && process.env.CUDA_VISIBLE_DEVICES === undefined) {
    const webgpu = await create();
    const adapter = await webgpu.requestAdapter(HIGH_PERFORMANCE);
    if (adapter && !summariseAdapter(adapter).isSoftware) return webgpu;
  }
  const name = findAdapterName(await getAdapterEnvironment(create), options);
  const webgpu = await create(`adapter=${name}`);
  if (threadCount && isSwiftShader(name)) {
    const adapter = await webgpu.requestAdapter(HIGH_PERFORMANCE);
    (adapter && (await openSwiftShaderDevice(adapter, threadCount)))?.destroy();
  }
  return webgpu;
}

/** Threads share each read, so more gain nothing. Each costs a buffer that takes 6 ms to allocate. */
const NODE_READS_IN_FLIGHT = 4;

export interface NodeEngineOptions extends EngineOptions, AdapterOptions {}

export async function createNodeEngine(
  options: NodeEngineOptions = {},
  create = createWebGpu,
): Promise<Engine> {
  return createEngine(await openNodeWebGpu(options, create), {
    readsInFlight: NODE_READS_IN_FLIGHT,
    ...options,
  });
}

import { GpuError } from '../core/errors';

export interface AdapterSummary {
  readonly name: string;
  readonly vendor: string;
  /** It computes on the CPU, hundreds of times more slowly than a GPU. */
  readonly isSoftware: boolean;
}

export interface DeviceOptions {
  /** The high-performance adapter unless stated. */
  readonly adapter?: GPURequestAdapterOptions;
  /** Holds the device to the limits that every WebGPU adapter offers. */
  readonly defaultLimits?: boolean;
  /** Shapes the kernels for a CPU or for a GPU. The default is whichever the adapter is. */
  readonly isCpu?: boolean;
}

const REQUESTED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
] as const;

export function summariseAdapter({ info }: GPUAdapter): AdapterSummary {
  const name = info.device || [info.vendor, info.architecture].filter(Boolean).join(' ');
  return {
    name: name.replaceAll('-', ' ') || 'unnamed adapter',
    vendor: info.vendor,
    isSoftware:
      info.isFallbackAdapter || /swiftshader|llvmpipe|warp/i.test(`${info.architecture} ${name}`),
  };
}

export async function requestDevice(
  webgpu: GPU,
  options: DeviceOptions,
): Promise<{ device: GPUDevice; adapter: AdapterSummary }> {
  const adapter = await webgpu.requestAdapter({
    powerPreference: 'high-performance',
    ...options.adapter,
  });
  if (!adapter) {
    throw new GpuError(
      'WebGPU offers no adapter. If it did before, restart the browser or program. Otherwise update the graphics driver, or install Chrome or Chromium for its software adapter.',
    );
  }
  const limits = options.defaultLimits ? [] : REQUESTED_LIMITS;
  const device = await adapter.requestDevice({
    requiredLimits: Object.fromEntries(limits.map((name) => [name, adapter.limits[name]])),
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
  });
  return { device, adapter: summariseAdapter(adapter) };
}

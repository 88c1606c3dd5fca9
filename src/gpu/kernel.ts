import type { AxisPair } from '../core/axes';

/** An AxisPair becomes `vec2i(range, azimuth)`, a list an f32 array, and a string a type alias. */
export type Constant = number | boolean | string | AxisPair | readonly number[];

/** Per-dispatch integers. The shader reads them from the uniform `args`, as i32 or vec2i. */
export type Args = Readonly<Record<string, number | AxisPair>>;

/** A compute shader with the entry point `main`, as plain data. Each variant compiles once. */
export interface Kernel {
  /** Names the stage in errors and in the benchmark's profile. */
  readonly label: string;
  /** WGSL files, joined in order. Storage buffers use group 0 and bindings from 1. */
  readonly sources: readonly string[];
  readonly constants?: Readonly<Record<string, Constant>>;
  /** Set by the recorder. The shader reads it as `IS_CPU`, and in `// @if` and `// @unroll gpu`. */
  readonly isCpu?: boolean;
}

/** A dispatch of a plain count is folded into rows of this many workgroups. */
export const GROUPS_PER_ROW = 32768;

const PRELUDE = `fn flatGroup(id: vec3u) -> i32 { return i32(id.y * ${GROUPS_PER_ROW} + id.x); }`;

const formattedTables = new WeakMap<readonly number[], string>();

export function formatConstant(value: Constant): string {
  if (typeof value !== 'object') return String(value);
  if ('azimuth' in value) return `vec2i(${value.range}, ${value.azimuth})`;
  const text =
    formattedTables.get(value) ??
    `array<f32, ${value.length}>(${value.map((item) => Math.fround(item).toExponential()).join(', ')})`;
  formattedTables.set(value, text);
  return text;
}

export function getArgType(value: Args[string]): string {
  return typeof value === 'number' ? 'i32' : 'vec2i';
}

function declareConstant(name: string, value: Constant): string {
  return `${typeof value === 'string' ? 'alias' : 'const'} ${name} = ${formatConstant(value)};`;
}

/**
 * A CPU's compile time follows the count of loads and stores in the code. `hideBound` stops its
 * driver from unrolling a loop, by adding the zero padding that follows the packed arguments.
 */
function declareArgs(args: Args, isCpu: boolean): string {
  const fields = Object.entries(args).map(
    ([name, value]) => `@align(8) ${name}: ${getArgType(value)}`,
  );
  if (fields.length === 0) return '';
  return `struct Args { ${fields.join(', ')}, @align(8) zero: i32 }\n@group(0) @binding(0) var<uniform> args: Args;
fn hideBound(bound: i32) -> i32 { return bound${isCpu ? ' + args.zero' : ''}; }`;
}

/** Eight bytes a field, as `declareArgs` lays them out. */
export function packArgs(args: Args, target: Int32Array, first: number): void {
  let offset = first;
  for (const value of Object.values(args)) {
    target[offset++] = typeof value === 'number' ? value : value.range;
    target[offset++] = typeof value === 'number' ? 0 : value.azimuth;
  }
}

const SECTION = /\/\/ @if (cpu|gpu)\n(.*?)(?:\/\/ @else\n(.*?))?\/\/ @endif\n/gs;
const GPU_LOOP = /\/\/ @unroll gpu(\s+for \(var \w+ = 0; \w+ < )(\w+)/g;

/**
 * Keeps the sections from `// @if cpu` or `// @if gpu` to `// @else` or `// @endif` that apply.
 * A loop marked `// @unroll gpu` stays a loop on a CPU.
 */
function selectTarget(code: string, isCpu: boolean): string {
  return code
    .replace(SECTION, (_, target: string, chosen: string, other: string | undefined) =>
      (target === 'cpu') === isCpu ? chosen : (other ?? ''),
    )
    .replace(GPU_LOOP, isCpu ? '$1hideBound($2)' : '// @unroll$1$2');
}

const UNROLLED_LOOP = /\/\/ @unroll\s+for \(var (\w+) = 0; \1 < (\w+); \1\+\+\) \{/;

/**
 * Unrolls each loop marked `// @unroll`, whose bound is a literal or a constant. Arrays indexed
 * only by such loops stay in registers on every driver; left to the driver, they may not.
 */
function unrollLoops(code: string, constants: Kernel['constants'] = {}): string {
  const loop = UNROLLED_LOOP.exec(code);
  if (!loop) return code;
  const [head, index, bound] = loop;
  const count = Number(constants[bound] ?? bound);
  if (!Number.isInteger(count)) throw new Error(`Cannot unroll to the unknown bound ${bound}.`);
  const bodyStart = loop.index + head.length;
  let end = bodyStart;
  for (let depth = 1; depth > 0; end++) {
    if (end === code.length) throw new Error(`The loop over ${index} is never closed.`);
    depth += Number(code[end] === '{') - Number(code[end] === '}');
  }
  const body = unrollLoops(code.slice(bodyStart, end), constants);
  const copies = Array.from({ length: count }, (_, step) => `{ const ${index} = ${step};${body}`);
  return code.slice(0, loop.index) + copies.join('\n') + unrollLoops(code.slice(end), constants);
}

/** The declarations that distinguish variants with the same sources. */
export function buildKernelHeader({ constants, isCpu = false }: Kernel, args: Args): string {
  const declarations = Object.entries({ ...constants, IS_CPU: isCpu }).map(([name, value]) =>
    declareConstant(name, value),
  );
  return [PRELUDE, ...declarations, declareArgs(args, isCpu)].join('\n');
}

export function buildKernelBody({ sources, constants, isCpu = false }: Kernel): string {
  return unrollLoops(selectTarget(sources.join('\n'), isCpu), constants);
}

/** The binding number of each storage buffer, by its name in the shader. */
export function parseStorageBindings(code: string): Map<string, number> {
  const declarations = code.matchAll(/@binding\((\d+)\)\s*var<storage[^>]*>\s*(\w+)/g);
  return new Map([...declarations].map(([, binding, name]) => [name, Number(binding)]));
}

const floatView = new DataView(new ArrayBuffer(4));

/** Kernel arguments are integers; a shader recovers the float with `bitcast<f32>`. */
export function toFloatBits(value: number): number {
  floatView.setFloat32(0, value);
  return floatView.getInt32(0);
}

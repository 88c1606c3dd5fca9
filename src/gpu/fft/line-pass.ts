import sampleSource from '../../../shaders/lib/sample.wgsl?raw';
import type { Kernel } from '../kernel';
import { CPU_THREADS, WORK_PER_BYTE } from '../recorder';
import { emitButterfly, Statements } from './butterfly';
import { listRadices } from './lengths';
import type { PortBuffer, Port } from './ports';
import { createTwiddleTable } from './tables';

export type WorkgroupLimits = Pick<GPUSupportedLimits, 'maxComputeWorkgroupStorageSize'>;

/** `lines` lines in each item of a batch, all of one length. */
export interface Lines {
  readonly label: string;
  readonly length: number;
  readonly lines: number;
  readonly read: Port;
  readonly write: Port;
  /** Its code is a condition on `item`. Items that fail it are skipped. */
  readonly itemFilter?: Port;
}

/** One dispatch over a batch, as plain data. The kernel takes the batch's size as `args.items`. */
export interface Pass {
  readonly kernel: Kernel;
  readonly bindings: readonly PortBuffer[];
  readonly workgroupsPerItem: number;
  readonly workPerItem: number;
}

const COMPLEX_BYTES = 8;
const MAX_INVOCATIONS = 256;
/** Fewer would waste memory traffic on columns; more would leave long lines few workgroups. */
const MIN_LINES = 8;
const MIN_VALUES_PER_WORKGROUP = 1024;
const WORK_PER_VALUE_AND_STAGE = 70;

export function fitsWorkgroup(length: number, limits: WorkgroupLimits): boolean {
  return length * COMPLEX_BYTES <= limits.maxComputeWorkgroupStorageSize;
}

interface Stage {
  readonly radix: number;
  /** The distance between the values of one butterfly. */
  readonly stride: number;
}

function planWorkgroup(length: number, limits: WorkgroupLimits) {
  const radices = listRadices(length);
  const stages = radices.map((radix, index): Stage => {
    const stride = radices.slice(index + 1).reduce((product, later) => product * later, 1);
    return { radix, stride };
  });
  // An odd pitch spreads the same index of neighbouring lines over the banks.
  const oddPitch = length | 1;
  let lineCount = MIN_LINES;
  while (lineCount * length < MIN_VALUES_PER_WORKGROUP) lineCount *= 2;
  while (lineCount > 1 && !fitsWorkgroup(lineCount * oddPitch, limits)) lineCount /= 2;
  const butterflies = (lineCount * length) / radices[0];
  const rounds = Math.ceil(butterflies / MAX_INVOCATIONS);
  const invocations = 32 * Math.ceil(butterflies / rounds / 32);
  return { stages, held: lineCount, invocations, pitch: lineCount > 1 ? oddPitch : length };
}

/**
 * The forward DFT of lines that fit workgroup memory; with `gain`, also the product with it and
 * the unscaled inverse. Stages work in place, so one barrier separates them: decimation in frequency
 * leaves the bins in digit-reversed order, and the inverse runs the same stages backwards.
 */
export function planLinePass(request: Lines, limits: WorkgroupLimits, gain?: Port): Pass {
  const { label, length, lines, read, write, itemFilter } = request;
  const { stages, held: lineCount, invocations, pitch } = planWorkgroup(length, limits);
  const outer = stages.slice(0, -1);
  const inner = stages[outer.length];
  const twiddles = createTwiddleTable(`twiddles${length}`, length);

  const forEachButterfly = (stage: Stage, linesFirst: boolean, code: Statements) => {
    const count = length / stage.radix;
    const [slot, turn] = linesFirst
      ? [`task % ${lineCount}u`, `task / ${lineCount}u`]
      : [`task / ${count}u`, `task % ${count}u`];
    return `
  for (var task = invocation; task < ${lineCount * count}u; task += THREADS) {
    let slot = ${slot};
    let turn = ${turn};
    let item = (firstLine + slot) / ${lines}u;
    let line = (firstLine + slot) % ${lines}u;
    if (item < u32(args.items) && (${itemFilter?.code ?? true})) {
      ${code.toString()}
    }
  }`;
  };
  const listLegs = (stage: Stage) => Array.from({ length: stage.radix }, (_, leg) => leg);
  const formatSharedElement = (index: string) => `lineBuffer[slot * ${pitch}u + ${index}]`;

  const emitOuterStage = (stage: Stage, isInverse: boolean) => {
    const { radix, stride } = stage;
    const isFirst = stage === stages[0];
    const code = new Statements();
    code.add(`let within = turn % ${stride}u;`);
    code.add(`let start = turn / ${stride}u * ${radix * stride}u + within;`);
    const formatIndex = (leg: number) => `start + ${leg * stride}u`;
    const emitTwiddle = (value: string, leg: number) => {
      const factor = `${twiddles.name}[within * ${(leg * length) / (radix * stride)}u]`;
      return leg === 0 ? value : code.let(`multiplyComplex(${value}, ${factor})`);
    };
    const values = listLegs(stage).map((leg) =>
      code.let(
        isFirst && !isInverse
          ? `load(item, line, ${formatIndex(leg)})`
          : formatSharedElement(formatIndex(leg)),
      ),
    );
    const results = isInverse
      ? emitButterfly(code, values.map(emitTwiddle))
      : emitButterfly(code, values).map(emitTwiddle);
    results.forEach((value, leg) =>
      code.add(
        isFirst && isInverse
          ? `store(item, line, ${formatIndex(leg)}, conjugate(${value}));`
          : `${formatSharedElement(formatIndex(leg))} = ${value};`,
      ),
    );
    return forEachButterfly(stage, !isFirst || !!(isInverse ? write : read).isColumn, code);
  };

  const emitInnerStage = () => {
    const code = new Statements();
    let weight = 1;
    const digits = outer.map(({ radix, stride }) => {
      const digit = `turn / ${weight}u % ${radix}u * ${stride}u`;
      weight *= radix;
      return digit;
    });
    code.add(`let start = ${['0u', ...digits].join(' + ')};`);
    const formatIndex = (leg: number) => `start + ${leg}u`;
    const formatBin = (leg: number) => `turn + ${leg * weight}u`;
    const isOnly = outer.length === 0;
    const values = listLegs(inner).map((leg) =>
      code.let(
        isOnly ? `load(item, line, ${formatIndex(leg)})` : formatSharedElement(formatIndex(leg)),
      ),
    );
    const bins = emitButterfly(code, values);
    if (!gain) {
      bins.forEach((value, leg) => code.add(`store(item, line, ${formatBin(leg)}, ${value});`));
      return forEachButterfly(inner, !!write.isColumn, code);
    }
    // The inverse is the forward transform between two conjugations.
    const products = bins.map((value, leg) =>
      code.let(`conjugate(multiplyComplex(${value}, gain(item, line, ${formatBin(leg)})))`),
    );
    emitButterfly(code, products).forEach((value, leg) =>
      code.add(
        isOnly
          ? `store(item, line, ${formatIndex(leg)}, conjugate(${value}));`
          : `${formatSharedElement(formatIndex(leg))} = ${value};`,
      ),
    );
    return forEachButterfly(inner, true, code);
  };

  const steps = [
    ...outer.map((stage) => emitOuterStage(stage, false)),
    emitInnerStage(),
    ...(gain ? outer.toReversed().map((stage) => emitOuterStage(stage, true)) : []),
  ];
  const ports = [read, write, gain, itemFilter].filter((port) => port !== undefined);
  const named = [...ports.flatMap((port) => port.bindings), ...(outer.length ? [twiddles] : [])];
  const bindings = [...new Map(named.map((binding) => [binding.name, binding])).values()];
  const source = `
${bindings.map(declareBinding).join('\n')}
var<workgroup> lineBuffer: array<vec2f, ${lineCount * pitch}>;

fn conjugate(value: vec2f) -> vec2f { return vec2f(value.x, -value.y); }
${emitReadFunction('load', read)}
${gain ? emitReadFunction('gain', gain) : ''}
fn store(item: u32, line: u32, index: u32, value: vec2f) {
  ${write.code}
}

const THREADS = select(${invocations}u, ${CPU_THREADS}u, IS_CPU);

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
  let firstLine = u32(flatGroup(group)) * ${lineCount}u;
  ${steps.join('\n  workgroupBarrier();')}
}`;
  const libraries = new Set([sampleSource, ...ports.flatMap((port) => port.libraries ?? [])]);
  const workPerValue = steps.length * WORK_PER_VALUE_AND_STAGE + 2 * COMPLEX_BYTES * WORK_PER_BYTE;
  return {
    kernel: { label, sources: [...libraries, source] },
    bindings,
    workgroupsPerItem: lines / lineCount,
    workPerItem: lines * length * workPerValue,
  };
}

function declareBinding({ name, element, isWritten }: PortBuffer, index: number): string {
  const access = isWritten ? 'read_write' : 'read';
  return `@group(0) @binding(${index + 1}) var<storage, ${access}> ${name}: array<${element}>;`;
}

function emitReadFunction(name: string, port: Port): string {
  return `
fn ${name}(item: u32, line: u32, index: u32) -> vec2f {
  var value = vec2f();
  ${port.code}
  return value;
}`;
}

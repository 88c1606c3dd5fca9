import { AXES } from '../core/axes';
import { InputError } from '../core/errors';
import { PARAM_NAMES, PARAM_TABLE, type ParamName, type Params } from './parameter-table';

export const DEFAULT_PARAMS = Object.fromEntries(
  PARAM_NAMES.map((name) => [name, PARAM_TABLE[name].default]),
) as unknown as Params;

/** What a stored document means if it names no method: the default of format version 1. */
export const VERSION_1_DEFAULTS = { method: 'precise' } as const;

const AMPCOR_SURFACE_OVERSAMPLING = 32;

/** The factor in force; 0 means continuous. */
export function getSurfaceOversampling({ method, surfaceOversampling }: Params): number {
  return surfaceOversampling || (method === 'ampcor' ? AMPCOR_SURFACE_OVERSAMPLING : 0);
}

/** The error message for a value of one parameter, or undefined if it is valid. */
function validateParam(name: ParamName, value: unknown): string | undefined {
  const spec = PARAM_TABLE[name];
  const describeError = (subject: string, expected: string, found: unknown) =>
    `${subject} must be ${expected}, not ${typeof found === 'number' ? found : JSON.stringify(found)}.`;
  if (spec.kind === 'switch') {
    return typeof value === 'boolean'
      ? undefined
      : describeError(spec.label, 'true or false', value);
  }
  if (spec.kind === 'choice') {
    const isListed = spec.choices.some((choice) => choice === value);
    return isListed
      ? undefined
      : describeError(spec.label, `one of ${spec.choices.join(', ')}`, value);
  }
  if (spec.kind === 'decimal') {
    return typeof value === 'number' && value >= spec.min && value <= spec.max
      ? undefined
      : describeError(
          `${spec.label} (${spec.flags[0]})`,
          `a number from ${spec.min} to ${spec.max}`,
          value,
        );
  }
  const validateInteger = (subject: string, found: unknown) =>
    typeof found === 'number' && Number.isInteger(found) && found >= spec.min && found <= spec.max
      ? undefined
      : describeError(subject, `a whole number from ${spec.min} to ${spec.max}`, found);
  if (spec.kind !== 'pair') return validateInteger(`${spec.label} (${spec.flags[0]})`, value);
  if (typeof value !== 'object' || value === null) {
    return describeError(spec.label, 'an azimuth and a range value', value);
  }
  return AXES.map((axis) =>
    validateInteger(`${spec.label} in ${axis} (${spec.flags[axis][0]})`, Reflect.get(value, axis)),
  ).find(Boolean);
}

/** Checks parameters from outside (a file, URL or caller) and fills in the defaults. */
export function parseParams(given: Partial<Record<ParamName, unknown>>): Params {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(PARAM_TABLE, name));
  if (unknown !== undefined) {
    throw new InputError(`"${unknown}" is not a parameter. Expected: ${PARAM_NAMES.join(', ')}.`);
  }
  const entries = PARAM_NAMES.map((name) => [name, given[name] ?? DEFAULT_PARAMS[name]] as const);
  const problem = entries.map(([name, value]) => validateParam(name, value)).find(Boolean);
  if (problem) throw new InputError(problem);
  const params = Object.fromEntries(entries) as unknown as Params;
  if (params.method === 'ampcor' && params.rawOversampling < 2) {
    throw new InputError('Raw oversampling (--raw-osf) must be 2 to 4 for the method ampcor.');
  }
  const isOnePass = params.method === 'ampcor' && params.workflow === 'one-pass';
  const unsearched = AXES.find((axis) => params.search[axis] === 0);
  if (unsearched && !isOnePass) {
    throw new InputError(
      `Search in ${unsearched} (${PARAM_TABLE.search.flags[unsearched][0]}) must be at least 1. As in PyCuAmpcor, only the one-pass workflow of ampcor (--wf 1) takes 0.`,
    );
  }
  return params;
}

export function areParamsEqual(a: Params, b: Params): boolean {
  const serialize = (params: Params) =>
    JSON.stringify(
      PARAM_NAMES.map((name) => params[name]),
      [...AXES],
    );
  return serialize(a) === serialize(b);
}

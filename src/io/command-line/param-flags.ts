import { AXES, type Axis } from '../../core/axes';
import { InputError } from '../../core/errors';
import {
  getParamMethod,
  isParamUsed,
  PARAM_NAMES,
  PARAM_TABLE,
  type MethodName,
  type ParamName,
  type Params,
} from '../../model/parameter-table';
import { DEFAULT_PARAMS, parseParams } from '../../model/parameters';
import { createChoiceFlag, createDecimalFlag, createIntegerFlag, type Flag } from './flags';

export interface ParamFlag extends Flag<string | number | boolean> {
  readonly name: ParamName;
  /** Set where the flag is one half of a pair. */
  readonly axis?: Axis;
  write(params: Params): string;
}

/** PyCuAmpcor's `--alg 2`, which is the method `coherent` here. */
const COHERENCE_ALGORITHM = 'coherence';

function createParamFlags(name: ParamName): ParamFlag[] {
  const spec = PARAM_TABLE[name];
  switch (spec.kind) {
    case 'pair':
      return AXES.map((axis) => ({
        ...createIntegerFlag(spec.flags[axis], spec.min, spec.max, spec.help),
        name,
        axis,
        write: (params) => String(Reflect.get(Object(params[name]), axis)),
      }));
    case 'integer':
    case 'decimal': {
      const createFlag = spec.kind === 'integer' ? createIntegerFlag : createDecimalFlag;
      const flag = createFlag(spec.flags, spec.min, spec.max, spec.help);
      return [{ ...flag, name, write: (params) => String(Number(params[name])) }];
    }
    case 'switch': {
      const flag = createChoiceFlag(spec.flags, ['off', 'on'], true, spec.help);
      const read = (text: string, spelling: string) => flag.read(text, spelling) === 'on';
      return [{ ...flag, read, name, write: (params) => (params[name] ? '1' : '0') }];
    }
    case 'choice': {
      const isIsce = name !== 'method';
      const write = (params: Params) => {
        const code = spec.choices.findIndex((choice) => choice === params[name]);
        return isIsce ? String(code) : spec.choices[code];
      };
      const choices = name === 'algorithm' ? [...spec.choices, COHERENCE_ALGORITHM] : spec.choices;
      return [{ ...createChoiceFlag(spec.flags, choices, isIsce, spec.help), name, write }];
    }
  }
}

/** A flag for every parameter and axis, by its first spelling. */
export const PARAM_FLAGS: Readonly<Record<`--${string}`, ParamFlag>> = Object.fromEntries(
  PARAM_NAMES.flatMap(createParamFlags).map((flag) => [flag.spellings[0], flag]),
);

export type ParamFlagValues = Readonly<Partial<Record<`--${string}`, unknown>>>;

/** `cuDenseOffsets.py` has the same defaults as `PARAM_TABLE` for every `ampcor` parameter. */
function hasIsceDefault({ name }: ParamFlag, params: Record<ParamName, unknown>): boolean {
  return params[name] === DEFAULT_PARAMS[name];
}

/** The figures are from the accuracy table in docs/methods.md, at coherence 0.8. */
function describeAmpcorError(deramp: unknown): string {
  const error =
    deramp === 'magnitude'
      ? 'It biases offsets toward whole pixels: about 0.12 px RMS error'
      : 'Where --deramp does not centre the spectrum, as in TOPS data, its RMS error is 0.12 px or more';
  return `${error}, against 0.01 px for the default method, and its variances are not calibrated.`;
}

/** Overrides `base` with the given flags. `notes` tell the user what was inferred. */
export function applyParamFlags(
  values: ParamFlagValues,
  base: Params = DEFAULT_PARAMS,
): { params: Params; notes: string[] } {
  const merged: Record<ParamName, unknown> = { ...base };
  const isCoherence = values['--alg'] === COHERENCE_ALGORITHM;
  const given = Object.values(PARAM_FLAGS).filter(
    ({ name, spellings }) =>
      spellings[0] in values && !(isCoherence && getParamMethod(name) === 'ampcor'),
  );
  for (const { name, axis, spellings } of given) {
    const value: unknown = Reflect.get(values, spellings[0]);
    merged[name] = axis ? Object.assign({}, merged[name], { [axis]: value }) : value;
  }
  const notes: string[] = [];
  if (isCoherence) {
    if ((values['--method'] ?? 'coherent') !== 'coherent')
      throw new InputError(
        '--alg 2 is the method coherent. Leave it out, or use --method coherent.',
      );
    merged.method = 'coherent';
    notes.push(
      '--alg 2 selects the method coherent, which chooses its own deramp, zoom and peak fit. Its SNR, peak and covariance are not PyCuAmpcor’s.',
    );
  }
  const listMethodFlags = (method: MethodName) =>
    given
      .filter((flag) => getParamMethod(flag.name) === method && !hasIsceDefault(flag, merged))
      .map(({ spellings }) => spellings[0]);
  const ampcorFlags = listMethodFlags('ampcor');
  if (ampcorFlags.length > 0 && merged.method !== 'ampcor') {
    const subject = `Only the method ampcor has ${ampcorFlags.join(' and ')}`;
    if (given.some(({ name }) => name === 'method')) {
      throw new InputError(`${subject}. Leave that out, or use --method ampcor.`);
    }
    merged.method = 'ampcor';
    notes.push(
      `${subject}, so it was selected. ${describeAmpcorError(merged.deramp)} ` +
        `Omit ${ampcorFlags.join(' and ')} unless you need ISCE’s own numbers.`,
    );
  }
  const adaptiveFlags = listMethodFlags('adaptive');
  if (adaptiveFlags.length > 0 && merged.method !== 'adaptive') {
    throw new InputError(
      `Only the method adaptive has ${adaptiveFlags.join(' and ')}. Leave that out, or use --method adaptive.`,
    );
  }
  return { params: parseParams(merged), notes };
}

/** Window, search and skip always; other parameters where they apply and are not the default. */
export function formatParamArguments(
  params: Params,
  omittedNames: readonly ParamName[] = [],
): string[] {
  const alwaysWritten: ParamName[] = ['window', 'search', 'skip'];
  return Object.values(PARAM_FLAGS)
    .filter((flag) => !omittedNames.includes(flag.name))
    .filter((flag) => isParamUsed(flag.name, params.method))
    .filter(
      (flag) =>
        alwaysWritten.includes(flag.name) || flag.write(params) !== flag.write(DEFAULT_PARAMS),
    )
    .flatMap((flag) => [flag.spellings[0], flag.write(params)]);
}

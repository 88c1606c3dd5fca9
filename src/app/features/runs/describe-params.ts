import { AXES } from '../../../core/axes';
import {
  AUTOMATIC,
  isParamUsed,
  PARAM_NAMES,
  PARAM_TABLE,
  type ParamName,
  type Params,
} from '../../../model/parameter-table';
import { getSurfaceOversampling } from '../../../model/parameters';

function describeParam(name: ParamName, params: Params): string {
  const spec = PARAM_TABLE[name];
  const value = params[name];
  if (name === 'surfaceOversampling') return String(getSurfaceOversampling(params) || 'continuous');
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  const unit = 'unit' in spec && spec.unit ? ` ${spec.unit.replace('± ', '')}` : '';
  if (typeof value !== 'object') return `${value}${unit}`;
  const parts = AXES.map((axis) =>
    spec.group === 'region' && value[axis] === AUTOMATIC ? 'auto' : value[axis],
  );
  return parts.every((part) => part === 'auto') ? 'auto' : `${parts.join(', ')}${unit}`;
}

/** A label and each run's value, for every parameter that any of their methods reads. */
export function listParamRows(...runs: readonly Params[]): string[][] {
  return PARAM_NAMES.filter((name) => runs.some(({ method }) => isParamUsed(name, method))).map(
    (name) => [PARAM_TABLE[name].label, ...runs.map((params) => describeParam(name, params))],
  );
}

export function summariseParams({ method, ...params }: Params): string {
  const sizes = (['window', 'search', 'skip'] as const).map((name) => {
    const { azimuth, range } = params[name];
    return `${name} ${azimuth === range ? azimuth : `${azimuth}×${range}`}`;
  });
  return [method, ...sizes].join(' · ');
}

import { parsePossibleValues } from '../../core/csv-numbers';
import { InputError } from '../../core/errors';

export interface NumberLimits {
  readonly min?: number;
  readonly max?: number;
  readonly integer?: boolean;
  /** The value that an empty input stands for, shown as the placeholder. */
  readonly blank?: number;
}

function describeLimits({ min, max, integer }: NumberLimits): string {
  const kind = integer ? 'a whole number' : 'a number';
  const formatBound = (bound: number) =>
    bound.toLocaleString('en', { maximumSignificantDigits: 12 });
  if (min === undefined) return max === undefined ? kind : `${kind} up to ${formatBound(max)}`;
  return `${kind} from ${formatBound(min)} ${max === undefined ? 'up' : `to ${formatBound(max)}`}`;
}

export function isWithin(value: number, limits: NumberLimits): boolean {
  const { min = -Infinity, max = Infinity, integer } = limits;
  return (!integer || Number.isInteger(value)) && value >= min && value <= max;
}

/** A point is always decimal. A comma is decimal or groups thousands, whichever fits the field. */
export function readTypedNumber(typed: string, name: string, limits: NumberLimits): number {
  const text = typed.trim();
  if (text === '' && limits.blank !== undefined) return limits.blank;
  const candidates = parsePossibleValues(text).slice(
    0,
    text.includes(',') && !limits.integer ? 2 : 1,
  );
  const valid = candidates.filter((value) => isWithin(value, limits));
  if (valid.length === 1) return valid[0];
  throw new InputError(
    valid.length === 0
      ? `${name} must be ${describeLimits(limits)}.`
      : `${text} may mean ${valid.join(' or ')}. Type one of those.`,
  );
}

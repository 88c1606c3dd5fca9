import { InputError } from '../core/errors';

export const MILLISECONDS_PER_DAY = 86_400_000;

const ISO_DATE =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d(?:\.\d+)?))?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** False for exactly midnight, which headers, file names and saved projects use for "unknown". */
export function hasTimeOfDay(date: string | undefined): boolean {
  return Math.abs(Date.parse(date ?? '') % MILLISECONDS_PER_DAY) > 0;
}

/** ISO 8601 without a time of day where `date` has none. `parseAcquisitionTime` inverts it. */
export function formatAcquisitionTime(date: string): string {
  if (!hasTimeOfDay(date)) return date.slice(0, 10);
  return new Date(date).toISOString().replace(/\.000Z$|(?<=T00:00:00)\.001Z$/, 'Z');
}

/**
 * Converts an ISO 8601 date, with or without a time, to `RasterInfo.date`. A time without a zone is
 * UTC. An explicit midnight becomes 00:00:00.001, which distinguishes it from an unknown time.
 */
export function parseAcquisitionTime(text: string, parameterName: string): string {
  const [, year, month, day, hour, minute, second = '00', zone = 'Z'] =
    ISO_DATE.exec(text.trim()) ?? [];
  const calendarDate = `${year}-${month}-${day}`;
  const time = Date.parse(
    hour ? `${calendarDate}T${hour}:${minute}:${second}${zone}` : calendarDate,
  );
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(time) || new Date(calendarDate).getUTCDate() !== Number(day)) {
    throw new InputError(
      `${parameterName} must be an ISO 8601 date, such as 2022-04-14 or 2022-04-14T10:22:05 (UTC), not ${JSON.stringify(text)}.`,
    );
  }
  return new Date(hour && time % MILLISECONDS_PER_DAY === 0 ? time + 1 : time).toISOString();
}

/** `preferred`, unless it is undefined or `other` adds the time to the same day. */
export function selectPreciseDate(
  preferred: string | undefined,
  other: string | undefined,
): string | undefined {
  if (preferred === undefined) return other;
  return !hasTimeOfDay(preferred) && other?.startsWith(preferred.slice(0, 10)) ? other : preferred;
}

/** `YYYYMMDD`, which names a date's files. */
export function formatCompactDate(date: string): string {
  return date.slice(0, 10).replaceAll('-', '');
}

/** MintPy finds a pair by `YYYYMMDD_YYYYMMDD` in its path. */
export function formatDatePair(dates: readonly string[]): string {
  return dates.map(formatCompactDate).join('_');
}

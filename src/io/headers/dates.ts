const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
/** Seasat flew in 1978. The bounds keep other long numbers in names from passing as dates. */
const FIRST_YEAR = 1978;
const LAST_YEAR = 2077;

/** ISO 8601 from year, month, day and optionally hour, minute, second, if they make a date. */
export function formatIsoDate(parts: readonly number[]): string | undefined {
  const [year, month, day, hour = 0, minute = 0, second = 0] = parts;
  const date = new Date(Date.UTC(year, month - 1, day, hour, minute, 0, Math.round(second * 1000)));
  const isDay = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
  const isTime = hour < 24 && minute < 60 && second >= 0 && second < 61;
  const isValid = isDay && isTime && year >= FIRST_YEAR && year <= LAST_YEAR;
  return isValid && !Number.isNaN(date.getTime()) ? date.toISOString() : undefined;
}

export function expandYear(twoDigits: number): number {
  return twoDigits + (twoDigits + 1900 >= FIRST_YEAR ? 1900 : 2000);
}

/** Reads `2018-11-15T12:50:05.14`, `2018 11 15 12 50 5.14` and `15-NOV-2018 12:50:05.14`, as UTC. */
export function parseDate(text: string | undefined): string | undefined {
  const numbers = (text?.match(/\d+(\.\d+)?/g) ?? []).map(Number);
  const month = MONTHS.findIndex((name) => text?.toLowerCase().includes(name)) + 1;
  if (month === 0) return formatIsoDate(numbers.slice(0, 6));
  const [day, year, ...time] = numbers;
  return formatIsoDate([year, month, day, ...time.slice(0, 3)]);
}

/** Unix time in milliseconds of the midnight that starts the day of a time. NaN if it is invalid. */
export function parseEpochMs(text: string | undefined): number {
  return Date.parse(parseDate(text?.replace(/\.\d+\D*$/, ''))?.slice(0, 10) ?? '');
}

/** A time that `parseDate` reads as seconds since `epochMs`, with all its decimals. NaN if invalid. */
export function parseSecondsSince(text: string | undefined, epochMs: number): number {
  const fraction = /\.\d+(?=\D*$)/.exec(text ?? '')?.[0] ?? '';
  const whole = parseDate(text?.replace(/\.\d+\D*$/, ''));
  return (Date.parse(whole ?? '') - epochMs) / 1000 + Number(fraction);
}

/** The first date in a name such as `20230319.slc`, `S1B_20200301T083237` or `i_VV_19Mar2023`. */
export function parseDateInName(name: string): string | undefined {
  const patterns =
    /(?<!\d)(?:(\d{4})-?(\d\d)-?(\d\d)(?:[T_]?(\d\d)(\d\d)(\d\d))?|\d\d[a-z]{3}\d{4})(?!\d)/gi;
  for (const [fullText, ...parts] of name.matchAll(patterns)) {
    const numbers = parts.filter(Boolean).map(Number);
    const date = parts[0]
      ? (formatIsoDate(numbers) ?? formatIsoDate(numbers.slice(0, 3)))
      : parseDate(fullText);
    if (date) return date;
  }
  return undefined;
}

/** The date in the last part of `path` that has one. */
export function parseDateInPath(path: string): string | undefined {
  return path.split(/[/\\]/).map(parseDateInName).findLast(Boolean);
}

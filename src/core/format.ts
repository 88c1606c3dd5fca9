// Formats numbers, sizes and text for messages, labels and markup.

import type { AxisPair } from './axes';

/** Like `formatList`, this avoids `Intl`, whose first use adds 15 ms or more to every run of the CLI. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "a, b and c". */
export function formatList(items: readonly string[]): string {
  return [items.slice(0, -1).join(', '), items.at(-1)].filter(Boolean).join(' and ');
}

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${BYTE_UNITS[power]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  if (seconds < 100) return `${seconds.toFixed(0)} s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(0)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Azimuth first. */
export function formatSize({ azimuth, range }: AxisPair): string {
  return `${formatCount(azimuth)} × ${formatCount(range)}`;
}

/** A fixed number of decimals, a true minus sign, and a dash where there is no value. */
export function formatFixed(value: number, decimals: number): string {
  if (!Number.isFinite(value)) return '–';
  return (Number(value.toFixed(decimals)) + 0).toFixed(decimals).replace('-', '−');
}

/** Formats an offset with signs, such as "(+36, −28)". */
export function formatPair({ azimuth, range }: AxisPair, decimals = 0): string {
  const signedFormat = new Intl.NumberFormat('en', {
    signDisplay: 'exceptZero',
    useGrouping: false,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return `(${signedFormat.format(azimuth)}, ${signedFormat.format(range)})`.replaceAll('-', '−');
}

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** Keeps text as text in XML or HTML, between tags or inside a quoted attribute. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

/** `stem` with the lowest number from 1 that no name of `items` has. */
export function createNumberedName(
  stem: string,
  items: readonly { readonly name: string }[],
): string {
  const names = new Set(items.map(({ name }) => name));
  let number = 1;
  while (names.has(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

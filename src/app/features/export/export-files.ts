// The files that the Export menu saves.
import { InputError } from '../../../core/errors';
import { formatCompactDate } from '../../../model/acquisition-time';
import type { RunRecord } from '../../../model/run-record';
import type { AppStore } from '../../store/app-store';
import { selectPair } from '../../store/project';
import type { ExportFormat } from '../../workers/analysis/operations';
import { copyForTransfer } from '../../workers/copy-for-transfer';
import { waitForProcessedRun } from '../quality/postprocessing';
import { selectComparedRun } from '../runs/runs';
import { selectConversion, selectUnits } from '../units/conversion';

declare function showDirectoryPicker(options: {
  id: string;
  mode: 'readwrite';
}): Promise<FileSystemDirectoryHandle>;

/** The stem of exported files. MintPy looks for `offset` and `YYYYMMDD_YYYYMMDD` in it. */
export function getExportName({ reference, secondary }: RunRecord, isDifference = false): string {
  const dates = [reference, secondary].map(({ date }) => date && formatCompactDate(date));
  return [isDifference ? 'difference' : 'offset', ...(dates.every(Boolean) ? dates : [])].join('_');
}

export interface ExportVariant {
  readonly isDifference?: boolean;
  readonly isGeocoded?: boolean;
}

/** The shown run after post-processing, minus the compared run if `isDifference`. The main file is first. */
export async function createExportFiles(
  app: AppStore,
  format: ExportFormat,
  { isDifference, isGeocoded }: ExportVariant = {},
): Promise<File[]> {
  const processedRun = await waitForProcessedRun(app);
  const subtract = isDifference ? selectComparedRun(app)?.record : undefined;
  if (!processedRun) throw new InputError('Show a finished run first.');
  if (isDifference && !subtract) throw new InputError('Choose a run to compare with first.');
  const {
    run: { record, grossSource, config },
    steps,
    processed,
  } = processedRun;
  const units = selectConversion(app)?.withheld ? undefined : selectUnits(app);
  const geocode = isGeocoded ? (selectPair(app).geocode ?? {}) : undefined;
  const options = { steps, processed, grossSource, mask: config.mask, units, subtract, geocode };
  const name = getExportName(record, isDifference) + (isGeocoded ? '_geocoded' : '');
  const { copy, transfer } = await copyForTransfer({ record, format, name, options });
  return app.workers.callAnalysis('exportFiles', copy, { transfer });
}

/** Asks for a parent directory and creates a new one in it, so that no file is overwritten. */
export async function pickNewDirectory(stem: string): Promise<FileSystemDirectoryHandle> {
  const parent = await showDirectoryPicker({ id: 'export', mode: 'readwrite' });
  const existingNames = new Set<string>();
  for await (const name of parent.keys()) existingNames.add(name.toLowerCase());
  let name = stem;
  for (let suffix = 2; existingNames.has(name.toLowerCase()); suffix++) name = `${stem}-${suffix}`;
  return parent.getDirectoryHandle(name, { create: true });
}

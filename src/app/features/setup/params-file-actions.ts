import {
  MAX_PARAMS_FILE_BYTES,
  PARAMS_FILE_NAME,
  createParamsFile,
  readParamsFile,
} from '../../../io/storage/params-file';
import { decodeText } from '../../../io/headers/text';
import { download } from '../../components/download';
import { pickFiles } from '../../components/pick-files';
import { app } from '../../app';
import { applySettings, getSettings } from './run-config';

export function saveParams(): void {
  const { name, bytes } = createParamsFile(PARAMS_FILE_NAME, getSettings(app));
  download(name, bytes);
}

export async function loadParams(): Promise<void> {
  const [file] = await pickFiles({ accept: '.json' });
  if (file) await loadParamsFrom(file);
}

export async function loadParamsFrom(file: File): Promise<void> {
  // One byte past the limit is enough for the file to be refused.
  const bytes = new Uint8Array(await file.slice(0, MAX_PARAMS_FILE_BYTES + 1).arrayBuffer());
  applySettings(app, file.name, readParamsFile(file.name, decodeText(bytes)));
}

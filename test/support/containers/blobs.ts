import { listMainDatasets } from '../../../src/io/datasets/select';
import { discoverDatasets } from '../../../src/io/datasets/discover';
import { createBlobFileSet } from '../../../src/io/sources/blob-files';
import { openDataset } from '../../../src/io/datasets/open';
import type { FileContents } from './files';

/** The datasets that the web app discovers in `contents`. */
export async function discoverBlobs(contents: FileContents) {
  const entries = Object.entries(contents).map(([path, content]) => ({
    path,
    file: new Blob([Buffer.from(content)]),
  }));
  const files = createBlobFileSet(entries);
  const { datasets, problems } = await discoverDatasets(files);
  const messages = problems.map(({ message }) => message).join('\n');
  return { files, datasets, problems, messages, main: listMainDatasets(datasets) };
}

/** The one image in these files, opened from a copy of its candidate as a worker would. */
export async function openBlobs(contents: FileContents) {
  const { files, main, messages } = await discoverBlobs(contents);
  if (main.length !== 1 || messages) throw new Error(`${main.length} images found. ${messages}`);
  return openDataset(files, structuredClone(main[0]));
}

import type { RasterPlan } from '../../io/datasets/descriptor';
import type { PathedFile } from '../../io/sources/blob-files';

/** All that a worker needs to open an image. Cloneable, and free of pixels. */
export interface ImageSource {
  readonly plan: RasterPlan;
  readonly files: readonly PathedFile[];
}

/** Whether a file is one of `paths`, or the archive that one of them lies in. */
export function isAmong(paths: readonly string[], { path }: PathedFile): boolean {
  return paths.some(
    (needed) => needed === path || needed.startsWith(`${path}/`) || path.startsWith(`${needed}/`),
  );
}

export function withNoData({ plan, files }: ImageSource, noData: number | undefined): ImageSource {
  return { plan: { ...plan, info: { ...plan.info, noData } }, files };
}

import type { AxisPair } from '../../src/core/axes';
import type { Engine } from '../../src/engine/engine';
import { collectFile } from '../../src/io/writers/output-file';
import type { OffsetGrid } from '../../src/model/offset-grid';
import type { ImagePair } from '../../src/model/raster';
import { resampleSecondary } from '../../src/pipeline/coregistration/resample-secondary';

export function createConstantGrid({ azimuth, range }: AxisPair): OffsetGrid {
  return {
    rows: [0],
    columns: [0],
    azimuth: Float32Array.of(azimuth),
    range: Float32Array.of(range),
  };
}

export async function readResampled(engine: Engine, images: ImagePair, offsets: OffsetGrid) {
  const [file] = await resampleSecondary(engine, images, 'out.slc', { name: 'dense', offsets });
  return new Float32Array((await collectFile(file)).bytes.buffer);
}

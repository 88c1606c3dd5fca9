import { AXES } from '../../core/axes';
import { InputError } from '../../core/errors';
import { computeMedian, NMAD_FACTOR } from '../../core/statistics';
import { Status, type OffsetField } from '../../model/offset-field';
import { listSweepValues, type SweepParameter } from './sweep-parameters';
import {
  correlateSample,
  predictCost,
  fitsIn,
  scoreQuality,
  sampleCentres,
  type TrialContext,
  type Trial,
} from './trials';

/** The robust size of the differences between two measurements of the same windows. */
function computeDeviation(results: OffsetField, finest: OffsetField): number {
  const sizes = AXES.map((axis) =>
    results[axis].map((value, index) =>
      results.status[index] === Status.ok && finest.status[index] === Status.ok
        ? Math.abs(value - finest[axis][index])
        : NaN,
    ),
  );
  return NMAD_FACTOR * Math.max(...sizes.map(computeMedian));
}

/** Tries each value of one parameter on the same sample windows. */
export async function runSweep(
  context: TrialContext,
  subject: SweepParameter,
  onProgress?: (fraction: number) => void,
): Promise<Trial[]> {
  const { info } = context.images.reference;
  const candidates = listSweepValues(context.config.params, subject).filter((each) =>
    fitsIn(info, each),
  );
  if (candidates.length === 0) {
    throw new InputError(`The window and search do not fit ${info.name}. Make them smaller.`);
  }
  const centres = sampleCentres(context, candidates);
  let finished = 0;
  const records = await Promise.all(
    candidates.map(async (params) => {
      const record = await correlateSample(context, centres, params);
      onProgress?.(++finished / candidates.length);
      return record;
    }),
  );
  // Sigma covers only noise. The quantisation error is measured against the finest setting.
  const finest = subject.endsWith('Oversampling') ? records.at(-1) : undefined;
  const trials = [];
  for (const record of records) {
    const quality = scoreQuality(record);
    const precisionPx = finest
      ? Math.hypot(
          scoreQuality(finest).precisionPx,
          computeDeviation(record.results, finest.results),
        )
      : quality.precisionPx;
    trials.push({ ...quality, precisionPx, ...(await predictCost(context, record.params)) });
  }
  return trials;
}

import { AXES } from '../../core/axes';
import type { Params } from '../../model/parameter-table';
import {
  hasRawValues,
  listAdaptationBands,
  mapBands,
  RESULT_BANDS,
  createPendingField,
  Status,
  type ResultBatch,
  type OffsetField,
} from '../../model/offset-field';
import { encodeRejection, recomputeStatuses, computeWeakThreshold } from '../../model/significance';
import { countWindows, type Span, type WindowRow } from './placement';

function listIndexRuns(spans: readonly Span[]): Uint32Array {
  const runs: number[] = [];
  let end = -1;
  for (const { index, length } of spans) {
    if (index === end) runs[runs.length - 1] += length;
    else runs.push(index, length);
    end = index + length;
  }
  return Uint32Array.from(runs);
}

export function createOutsideBatch(spans: readonly Span[]): ResultBatch {
  const results = createPendingField(countWindows(spans));
  results.status.fill(Status.outside);
  return { runs: listIndexRuns(spans), results };
}

/** The words that shaders/lib/result.wgsl writes for each window. */
export function countResultWords({ method }: Params): number {
  return RESULT_BANDS.length + 1 + listAdaptationBands(method).length;
}

/** Turns what shaders/lib/result.wgsl wrote into results: total offsets, NaN and final statuses. */
export function collectBatch(
  params: Params,
  rows: readonly WindowRow[],
  written: Float32Array,
): ResultBatch {
  const count = countWindows(rows);
  const getBandValues = (index: number) => written.subarray(index * count, (index + 1) * count);
  const status = new Uint8Array(count);
  const onEdge = new Uint8Array(count);
  const results: OffsetField = { ...mapBands((_, index) => getBandValues(index)), status, onEdge };
  listAdaptationBands(params.method).forEach((name, index) => {
    results[name] = getBandValues(RESULT_BANDS.length + 1 + index);
  });
  if (params.method !== 'coherent') results.coherence.fill(NaN);

  for (const axis of AXES) {
    const offsets = results[axis];
    let end = 0;
    for (const { length, gross } of rows) {
      end += length;
      if (gross[axis] !== 0)
        for (let window = end - length; window < end; window++) offsets[window] += gross[axis];
    }
  }
  const wordCount = count * countResultWords(params);
  const outcomes = getBandValues(RESULT_BANDS.length);
  for (let window = 0; window < count; window++) {
    if (outcomes[window] === Status.ok) continue;
    status[window] = outcomes[window];
    onEdge[window] = encodeRejection(status[window]);
    if (!hasRawValues(status[window]))
      for (let index = window; index < wordCount; index += count) written[index] = NaN;
  }
  status.set(recomputeStatuses(results, computeWeakThreshold(params)));
  return { runs: listIndexRuns(rows), results };
}

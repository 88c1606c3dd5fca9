import type { AdapterSummary } from '../../gpu/adapter';
import type { Capacity } from './capacity';

/** A submission of this length keeps the GPU efficient and a preview prompt. */
const BATCH_SECONDS = 0.025;
/** A CPU needs longer ones to outweigh the overlap between tiles. */
const SOFTWARE_BATCH_SECONDS = 1;
/** Several kernels give each window one workgroup, and a large GPU runs this many at once. */
const SATURATING_WINDOW_COUNT = 256;
/** The time constant, in running time, with which earlier timings decay. */
const AVERAGING_SECONDS = 0.5;
/** Allocating, or copying strips on the same thread, can delay even an empty batch this long. */
const MAX_LATENCY_SECONDS = 0.2;
/** A batch this many times slower than the estimate may have been delayed by a host pause. */
const OUTLIER_SLOWDOWN = 3;
const MAX_RATE_DECREASE = 32;
const MAX_TIMING_ROUNDS = 6;
/** Calibration ends once another timing is within this fraction of the fastest. */
const TIMING_AGREEMENT = 0.1;

const isLavapipe = ({ name }: AdapterSummary) => /llvmpipe/i.test(name);

/** Until something has been timed: a modest card, an integrated GPU, or two CPU cores. */
function getInitialRate(adapter: AdapterSummary): number {
  if (adapter.isSoftware) return isLavapipe(adapter) ? 12e9 : 3.5e9;
  return adapter.vendor === 'nvidia' ? 6e12 : 1e12;
}

/** Estimates the device's work per second from the batches that it runs. */
export class ThroughputEstimator {
  private work = 0;
  private seconds = 0;
  private lastFinish = 0;
  private lastOutlierFinish = 0;
  private wasOutlier = false;
  /** The measured totals since the last round of calibration began. */
  private timed = { work: 0, seconds: 0 };

  constructor(private readonly adapter: AdapterSummary) {}

  get isMeasured(): boolean {
    return this.seconds > 0;
  }

  get workPerSecond(): number {
    return this.isMeasured ? this.work / this.seconds : getInitialRate(this.adapter);
  }

  /** The target work per batch at the current rate. */
  get capacity(): Pick<Capacity, 'maxWork' | 'saturatingWindowCount'> {
    const saturatingWindowCount = this.adapter.isSoftware ? 1 : SATURATING_WINDOW_COUNT;
    return { maxWork: this.workPerBatch, saturatingWindowCount };
  }

  get workPerBatch(): number {
    return this.workPerSecond * (this.adapter.isSoftware ? SOFTWARE_BATCH_SECONDS : BATCH_SECONDS);
  }

  /** Times batches until two agree. `planBatch` sizes one for the current rate, and returns its runner. */
  async calibrate(planBatch: () => () => Promise<void>): Promise<void> {
    const { isSoftware } = this.adapter;
    for (let round = 0, fastest = 0; round < MAX_TIMING_ROUNDS; round++) {
      const runBatch = planBatch();
      // The first run of a new shape includes allocation and GPU wake-up, or lavapipe's compilation.
      if (!isSoftware || isLavapipe(this.adapter)) await runBatch();
      const timed = (this.timed = { work: 0, seconds: 0 });
      await runBatch();
      if (timed.seconds === 0) return;
      const rate = timed.work / timed.seconds;
      const hasConverged = Math.abs(rate / fastest - 1) < TIMING_AGREEMENT;
      // A pause of the host can only make a timing longer.
      fastest = Math.max(fastest, rate);
      this.restartAt(fastest);
      if (isSoftware || hasConverged) return;
    }
  }

  /** Call as a batch finishes. The queue runs one at a time, so it began no sooner than the last ended. */
  record(work: number, submittedAt: number): void {
    const now = performance.now();
    const seconds = (now - Math.max(submittedAt, this.lastFinish)) / 1000;
    this.lastFinish = now;
    // A small batch's time is mostly latency, which does not measure the rate.
    const isSmallerThan = (fraction: number) =>
      work < fraction * this.workPerBatch && seconds < MAX_LATENCY_SECONDS;
    if (isSmallerThan(1 / 32)) return;
    this.timed.work += work;
    this.timed.seconds += seconds;
    const isOutlier = (OUTLIER_SLOWDOWN * work) / seconds < this.workPerSecond;
    if (isOutlier) {
      this.lastOutlierFinish = now;
      // A few trial windows leave most of a GPU idle, and run before its clock has risen.
      if (isSmallerThan(1 / 2)) return;
      if (this.wasOutlier)
        this.restartAt(Math.max(work / seconds, this.workPerSecond / MAX_RATE_DECREASE));
    } else if (submittedAt >= this.lastOutlierFinish) {
      // Those that were queued behind a pause ran during it, and would seem instant.
      const decay = Math.exp(-seconds / AVERAGING_SECONDS);
      this.work = decay * this.work + work;
      this.seconds = decay * this.seconds + seconds;
    }
    this.wasOutlier = isOutlier && !this.wasOutlier;
  }

  private restartAt(workPerSecond: number): void {
    this.seconds = BATCH_SECONDS;
    this.work = workPerSecond * BATCH_SECONDS;
  }
}

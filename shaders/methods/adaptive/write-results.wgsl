// Writes each window's result, from its resized track if that still holds the selected match, and leaves
// the track that was used in `tracks`. One invocation per window.

@group(0) @binding(1) var<storage, read_write> selections: array<Selection>;
@group(0) @binding(2) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(3) var<storage, read_write> results: array<f32>;

// The RMS pull toward whole pixels in a detected image, for a peak of narrowness 1. Fitted on simulated speckle.
const ALIASING = 0.03;
// Aliased detail does not correlate, so the pull can grow with the peak's deficit. Logarithms and clipping add such detail.
const ALIASING_PER_DEFICIT = 0.1;

fn estimateAliasing(evidence: Evidence) -> f32 {
  let byDeficit = ALIASING_PER_DEFICIT * (1 - evidence.profile.w) * min(evidence.narrowness, 1);
  // Saturation leaves the detail in sharp specks, which cover little of the window.
  return max(ALIASING * evidence.narrowness, byDeficit) * clamp(0.9 / max(evidence.coverage, 0.1), 1, 2);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  let selection = selections[window];
  var track = tracks[window];
  // A larger window that disagrees with the smaller has taken in another motion.
  let maxChange = select(vec2f(2), 3.5 * sqrt(selection.track.covariance.xy), track.scale > selection.track.scale);
  let isRetained = track.evidence.significance > 2 && all(abs(track.offset - selection.track.offset) < maxChange);
  if (!isRetained) {
    track = selection.track;
  }
  tracks[window] = track;
  selections[window].stages |= select(0, RESIZED, isRetained);

  let peak = track.evidence.profile.w;
  let aliasing = select(estimateAliasing(track.evidence), 0.002, args.isBandLimited != 0);
  let covariance = track.covariance + vec3f(1, 1, 0) * aliasing * aliasing;
  let isOnEdge = any(abs(track.offset) > vec2f(args.search) - 0.5);
  var outcome = select(selection.outcome, ON_EDGE, isOnEdge);
  if (selection.coverage < select(MIN_COVERAGE, 0.4, selection.rank == INSIGNIFICANT)) {
    outcome = NO_DATA;
  }
  let detected = selection.track.evidence;
  let snr = detected.profile.w * detected.profile.w / selection.noise;
  var result = Result(track.offset, snr, peak, covariance, detected.significance, -1, outcome);
  if (args.hasRigidResults != 0 && track.degree == 0 && !isPartial(track.evidence)) {
    let rigid = readResult(window, args.windowCount);
    let apart = rigid.offset - track.offset;
    if (rigid.outcome == MATCHED && all(apart * apart < 9 * covariance.xy) && all(rigid.covariance.xy < covariance.xy)) {
      result.offset = rigid.offset;
      result.covariance = rigid.covariance;
      track.scale = 1;
    }
  }
  writeResult(window, args.windowCount, quantiseResult(args.stepsPerPixel, result));

  writeAdaptation(window, args.windowCount, getWindowSize(track.band, track.scale), getGradient(track));
}

// Selects a window's refitted track if it matches better, and activates the selected one at its preferred scale.
// One invocation per window.

@group(0) @binding(1) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(2) var<storage, read_write> selections: array<Selection>;

// A refit of a fine match must raise its correlation by this factor, or it has only bent toward a second motion.
const MIN_GAIN = 1.2;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  var best = selections[window];
  let refitted = tracks[window];
  let evidence = refitted.evidence;
  let isSharp = refitted.band == FINE && min(evidence.significance, evidence.sharpness.y) > bitcast<f32>(args.thresholdBits);
  let isCentred = evidence.profile.y > evidence.matchedPeak / 2 && !isNearBoundary(evidence);
  if (isSharp && isCentred && (best.track.band == COARSE || evidence.profile.w > MIN_GAIN * best.track.evidence.profile.w)) {
    best = Selection(refitted, best.source, REFITTED, FINAL, MATCHED, best.noise, best.coverage);
    selections[window] = best;
  }

  var next = Track();
  let isMeasured = best.rank >= OFF_CENTRE && best.outcome == MATCHED;
  if (isMeasured && best.track.state == ACTIVE) {
    next = best.track;
  } else if (isMeasured && best.track.preferredScale != best.track.scale) {
    next = resizeTrack(best.track);
  }
  tracks[window] = next;
}

// The best track that a window's searches have found so far.

// A later search replaces a selection of the same or a lower rank.
const INSIGNIFICANT = 0;
// A rival matches as well, or the peak is a ridge.
const UNDETERMINED = 1;
// The match lies in other parts of the window than its centre.
const OFF_CENTRE = 2;
// A fine match whose peak is too blunt to tell speckle from noise on a broad feature.
const BLUNT = 3;
const COARSE_MATCH = 4;
const FINAL = 5;

const REFITTED = 1;
const RESIZED = 2;

struct Selection {
  track: Track,
  // Which of all tracks it is: twice the search's index, plus the peak's.
  source: i32,
  // The later passes that the result comes from: REFITTED and RESIZED.
  stages: i32,
  rank: i32,
  // Of lib/result.wgsl.
  outcome: i32,
  // The mean square of the surface in the SNR box.
  noise: f32,
  // That of the nominal window.
  coverage: f32,
}

// The boundary of the ground that matches gives half of its correlation, and more where that ground is the brighter.
const MIN_CENTRE_FRACTION = 0.7;

// Whether the centre may lie beyond the part of the window that matches.
fn isNearBoundary(evidence: Evidence) -> bool {
  let minCorrelation = min(MIN_CENTRE_FRACTION * evidence.matchedPeak, evidence.matchedPeak - 3 * evidence.profileNoise.x);
  return isPartial(evidence) && evidence.profile.x < minCorrelation;
}

fn isPartial(evidence: Evidence) -> bool {
  return evidence.profile.w < 0.8 * evidence.matchedPeak;
}

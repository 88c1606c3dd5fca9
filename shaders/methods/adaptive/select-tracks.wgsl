// Decides between the two tracks of a search, keeps the better of that and the earlier selection, and marks the
// windows that need the next search. After the last one it starts a refit of those that may gain from it.
// One invocation per window.
//   tracks  [peak][window]

@group(0) @binding(1) var<storage, read> noise: array<f32>;
@group(0) @binding(2) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(3) var<storage, read_write> selections: array<Selection>;
@group(0) @binding(4) var<storage, read_write> activeMask: array<u32>;

// In standard deviations: the preference for one of two motions in a window, or for one of two matches of the same ground.
const MOTION_CONTRAST = 2.3;
const PATTERN_CONTRAST = 3.0;
// The centre's shortfall from half of the matched correlation that raises doubt.
const CENTRE_SHORTFALL = 2.0;
// With less than this of its own, the centre has not been measured.
const MIN_CENTRE_SIGNIFICANCE = 1.5;
// The significance of the curvature along a ridge stays below this.
const MIN_CURVATURE = 2.8;

// The boundary of the ground that matched in the fine band is a feature itself, so a coarse match that
// contradicts it must pass the threshold by this much.
const OVERRIDE_MARGIN = 3;
// In pixels. With more of a blend, the offset at the centre belongs to neither motion.
const MAX_BLEND = 0.25;
// A centre with this fraction of the matched correlation lies within a pixel or two of that ground.
const BOUNDARY_FRACTION = 0.35;

fn isSameMotion(a: Track, b: Track) -> bool {
  let apart = a.offset - b.offset;
  return all(apart * apart < 0.5 + 9 * (a.covariance.xy + b.covariance.xy)) && all(abs(apart) < vec2f(2));
}

// The log-likelihood ratio that the ground under each of the profile's weights moves as `a` and not as `b`,
// in standard deviations. An empty `b` stands for ground that matches nowhere.
fn compareProfiles(a: Evidence, b: Evidence) -> vec4f {
  let ratio = a.matchedPeak * (a.profile - a.matchedPeak / 2) - b.matchedPeak * (b.profile - b.matchedPeak / 2);
  let noises = mat2x4f(a.matchedPeak * a.profileNoise, b.matchedPeak * b.profileNoise);
  // High correlations scatter less.
  let lesser = saturate(min(a.profile, b.profile));
  return ratio * inverseSqrt(noises[0] * noises[0] + noises[1] * noises[1] + 1e-12) / max(1 - lesser * lesser, vec4f(0.2));
}

// The contrast at the narrowest width that is decisive, or 0.
fn findDecisiveContrast(contrasts: vec4f, threshold: f32) -> f32 {
  let decisive = select(vec4f(), contrasts, abs(contrasts) > vec4f(threshold));
  let pairs = select(decisive.yw, decisive.xz, decisive.xz != vec2f());
  return select(pairs.y, pairs.x, pairs.x != 0);
}

fn judgeTracks(first: Track, second: Track, earlier: Selection) -> Selection {
  let threshold = bitcast<f32>(args.thresholdBits);
  var significances = vec2f(first.evidence.significance, second.evidence.significance);
  if (earlier.rank == OFF_CENTRE) {
    significances *= vec2f(vec2(!isSameMotion(first, earlier.track), !isSameMotion(second, earlier.track)));
  }
  // Along an edge, noise decides which points of the ridge pass the threshold.
  let hasRival = all(significances > vec2f(threshold - f32(first.band == COARSE))) && !isSameMotion(first, second);
  let hasTwoMotions = isPartial(first.evidence) || isPartial(second.evidence);
  var contrasts = compareProfiles(first.evidence, second.evidence);
  contrasts = select(vec4f(0, 0, 0, contrasts.w), contrasts, hasTwoMotions);
  let contrast = findDecisiveContrast(contrasts, select(PATTERN_CONTRAST, MOTION_CONTRAST, hasTwoMotions) + f32(first.band == COARSE));
  let isSecond = select(significances.y > significances.x + 0.01, contrast < 0, hasRival && contrast != 0);

  var selection = Selection(first, 2 * args.searchIndex + i32(isSecond), 0, INSIGNIFICANT, MATCHED, 0, 0);
  if (isSecond) {
    selection.track = second;
  }
  var isBlended = false;
  if (first.band == COARSE && earlier.rank == OFF_CENTRE) {
    // Other ground moves differently in this window, and a broad peak blends the two motions into one deformation.
    let blend = measureMotion(getDeformation(selection.track.motion)) / 2;
    selection.track.covariance += vec3f(blend * blend, blend * blend, 0);
    selection.track.preferredScale = selection.track.scale;
    isBlended = blend > MAX_BLEND;
  }
  let evidence = selection.track.evidence;
  let support = compareProfiles(evidence, Evidence());
  // A pattern that fills the window matches at the earlier motion, and again a period away.
  let isRepeat = first.band == COARSE && earlier.rank == OFF_CENTRE && !hasTwoMotions && !isSameMotion(first, second) &&
    min(first.evidence.profile.w, second.evidence.profile.w) > 0.9 * evidence.profile.w && min(significances.x, significances.y) == 0;
  // A rival that matches its own ground as well has already located the boundary.
  let isBounded = hasRival && evidence.matchedPeak < 1.3 * select(second.evidence.matchedPeak, first.evidence.matchedPeak, isSecond);
  if (max(significances.x, significances.y) < threshold) {
    return selection;
  } else if (hasRival && contrast == 0) {
    selection.outcome = select(AMBIGUOUS, MIXED, hasTwoMotions);
    selection.rank = select(UNDETERMINED, FINAL, hasTwoMotions && first.band == FINE && evidence.sharpness.y > threshold);
  } else if (evidence.sharpness.y < MIN_CURVATURE || isRepeat) {
    selection.outcome = AMBIGUOUS;
    selection.rank = UNDETERMINED;
  } else if (first.band == COARSE && earlier.track.band == FINE && earlier.rank >= OFF_CENTRE && evidence.significance < threshold + OVERRIDE_MARGIN) {
    selection.rank = UNDETERMINED;
  } else if (isBlended) {
    selection.outcome = MIXED;
    selection.rank = COARSE_MATCH;
  } else if (args.searchIndex == 0 && !isBounded && isNearBoundary(evidence)) {
    selection.outcome = MIXED;
    // A larger window or a coarser band cannot tell the side of a boundary that is this near.
    selection.rank = select(OFF_CENTRE, FINAL, evidence.profile.x > BOUNDARY_FRACTION * evidence.matchedPeak);
  } else if (any(support.xy < vec2f(-CENTRE_SHORTFALL)) && isPartial(evidence)) {
    let isUnmeasured = evidence.profile.xy < MIN_CENTRE_SIGNIFICANCE * evidence.profileNoise.xy;
    selection.outcome = select(MATCHED, MIXED, (isUnmeasured.x && (isUnmeasured.y || support.x < -2.5 * CENTRE_SHORTFALL)) || evidence.significance < threshold + 1.5);
    selection.rank = OFF_CENTRE;
  } else {
    selection.rank = select(select(BLUNT, FINAL, evidence.sharpness.x > threshold + 0.5), COARSE_MATCH, first.band == COARSE);
  }
  return selection;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  var best = Selection();
  if (args.searchIndex > 0) {
    best = selections[window];
  }
  if (args.searchIndex == 0 || activeMask[window] != 0) {
    var found = judgeTracks(tracks[window], tracks[args.windowCount + window], best);
    found.noise = noise[window];
    found.coverage = select(best.coverage, tracks[window].evidence.coverage, args.searchIndex == 0);
    let isMoreSignificant = found.track.evidence.significance > best.track.evidence.significance;
    if (args.searchIndex == 0 || found.rank > best.rank || (found.rank == best.rank && best.rank != OFF_CENTRE && (best.rank != INSIGNIFICANT || found.track.band == FINE) && isMoreSignificant)) {
      best = found;
      selections[window] = best;
    }
  }
  activeMask[window] = u32(best.rank < args.sufficientRank && best.coverage > MIN_COVERAGE);

  tracks[args.windowCount + window].state = IDLE;
  // Speckle that a steep gradient smears may match once the window follows the features, or a strip that matched.
  let isImprovable = best.rank > INSIGNIFICANT && (best.track.band == COARSE || isPartial(best.track.evidence));
  var next = restartTrack(best.track, MEDIUM, 1);
  next.degree = max(next.degree, 1);
  next.state = select(IDLE, ACTIVE, args.isLast != 0 && isImprovable);
  next.evidence = Evidence();
  tracks[window] = next;
}

// The conditions under which fill, NaN or constant pixels give a window the status no-data.

// Fill lies at the same position in both images, and one line of it can outweigh a faint true match.
const MAX_FILL = 0.002;

// No search can match this reference window.
fn isDominatedByFill(found: Match, observed: MatchStatistics) -> bool {
  return observed.fill.x > MAX_FILL || found.deviation.x == 0;
}

// A weak match may be weak because the true one lies under fill.
fn isNoData(found: Match, observed: MatchStatistics, isWeak: bool) -> bool {
  return isDominatedByFill(found, observed) || observed.fill.y > MAX_FILL || found.deviation.y == 0 || (isWeak && observed.fill.z > MAX_FILL);
}

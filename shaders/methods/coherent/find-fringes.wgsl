// Adds the fringes that remain, the peak of each interferogram's spectrum, to the predicted ones.
// A workgroup takes one window.
//   spectra  [window][bin down][bin across]

@group(0) @binding(1) var<storage, read> spectra: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> alignments: array<Alignment>;

fn heightAt(window: i32, bin: vec2i) -> f32 {
  let at = (bin + args.bins) % args.bins;
  return length(spectra[(window * args.bins.y + at.y) * args.bins.x + at.x]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let window = flatGroup(id);
  if (window >= args.windowCount) {
    return;
  }
  let thread = i32(index);
  let binCount = args.bins.x * args.bins.y;
  var best = vec2f(-1, 0);
  for (var bin = thread; bin < binCount; bin += THREADS) {
    let value = spectra[window * binCount + bin];
    best = higher(best, vec2f(dot(value, value), f32(bin)));
  }
  best = workgroupHighest(best, thread);
  if (thread == 0) {
    let bin = vec2i(i32(best.y) % args.bins.x, i32(best.y) / args.bins.x);
    let before = vec2f(heightAt(window, bin - vec2i(1, 0)), heightAt(window, bin - vec2i(0, 1)));
    let after = vec2f(heightAt(window, bin + vec2i(1, 0)), heightAt(window, bin + vec2i(0, 1)));
    let cycles = (vec2f(bin) + parabolaSummit(before, sqrt(best.x), after)) / vec2f(args.bins);
    alignments[window].fringes += (cycles - round(cycles)) / LOOKS;
  }
}

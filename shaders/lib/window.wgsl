// The first pixels, as (x, y) = (range, azimuth), of a window in the reference's tile and of its
// search area (the window plus the search on every side) in the secondary's.
struct Window {
  reference: vec2i,
  search: vec2i,
}

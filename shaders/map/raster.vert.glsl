#version 300 es
// Projects one rectangle of an image: six vertices for each mesh cell under it, and no vertex
// buffers. `mesh` holds the world coordinates of the nodes.

uniform highp sampler2D mesh;

// In mesh cells.
out vec2 meshPosition;

const ivec2 CORNERS[6] = ivec2[6](
  ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(0, 1), ivec2(1, 0), ivec2(1, 1));

vec2 fetchNode(ivec2 position) {
  return texelFetch(mesh, position, 0).xy;
}

void main() {
  ivec2 count = ivec2(raster.cells.zw);
  int quad = gl_VertexID / 6;
  ivec2 corner = ivec2(quad % count.x, quad / count.x) + CORNERS[gl_VertexID % 6];
  // Inner vertices lie on the nodes, so every layer is warped identically.
  meshPosition = raster.cells.xy + vec2(corner);
  meshPosition = mix(meshPosition, raster.bounds.xy, equal(corner, ivec2(0)));
  meshPosition = mix(meshPosition, raster.bounds.zw, equal(corner, count));

  ivec2 cell = clamp(ivec2(floor(meshPosition)), ivec2(0), textureSize(mesh, 0) - 2);
  vec2 weight = meshPosition - vec2(cell);
  vec2 worldPosition = mix(
    mix(fetchNode(cell), fetchNode(cell + ivec2(1, 0)), weight.x),
    mix(fetchNode(cell + ivec2(0, 1)), fetchNode(cell + ivec2(1, 1)), weight.x),
    weight.y);
  gl_Position = project_position_to_clipspace(vec3(worldPosition, 0.), vec3(0.), vec3(0.));
}

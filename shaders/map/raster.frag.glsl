#version 300 es
// Colours one rectangle of values. Units, bounds and colours are uniforms, so changing them uploads
// no data. Histograms and readouts compute the same values in src/app/map/field-set.ts.
precision highp float;
precision highp int;

uniform highp sampler2D first;
uniform highp sampler2D second;
uniform highp sampler2D flags;
uniform highp sampler2D colours;
// A low-resolution grid over `coarseExtent`: unit weights, or the offsets of a warp.
uniform highp sampler2D coarse;

in vec2 meshPosition;
out vec4 fragColor;

bool isMissing(float value) {
  // isnan() may be optimised away.
  return (floatBitsToUint(value) & 0x7fffffffu) >= 0x7f800000u;
}

vec2 toUv(vec4 box, vec2 position) {
  return (position - box.xy) / (box.zw - box.xy);
}

vec4 sampleNearest(highp sampler2D values, vec2 uv) {
  ivec2 size = textureSize(values, 0);
  return texelFetch(values, clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0);
}

// Filtered by hand here and below, because not every device filters float textures.
float sampleBilinear(vec2 uv) {
  ivec2 size = textureSize(first, 0);
  vec2 position = clamp(uv * vec2(size) - .5, vec2(0.), vec2(size - 1));
  ivec2 low = ivec2(position);
  ivec2 high = min(low + 1, size - 1);
  vec2 left = vec2(texelFetch(first, low, 0).r, texelFetch(first, ivec2(low.x, high.y), 0).r);
  vec2 right = vec2(texelFetch(first, ivec2(high.x, low.y), 0).r, texelFetch(first, high, 0).r);
  vec2 column = mix(left, right, fract(position.x));
  return mix(column.x, column.y, fract(position.y));
}

vec4 sampleCoarseGrid() {
  ivec2 last = textureSize(coarse, 0) - 1;
  if (last == ivec2(0)) return texelFetch(coarse, last, 0);
  vec2 position = clamp(toUv(raster.coarseExtent, meshPosition), 0., 1.) * vec2(last);
  ivec2 low = ivec2(position);
  ivec2 high = min(low + 1, last);
  return mix(
    mix(texelFetch(coarse, low, 0), texelFetch(coarse, ivec2(high.x, low.y), 0), fract(position.x)),
    mix(texelFetch(coarse, ivec2(low.x, high.y), 0), texelFetch(coarse, high, 0), fract(position.x)),
    fract(position.y));
}

float evaluateFormula(vec2 stored) {
  if (raster.mode == SIGMA) return sqrt(max(stored.x, stored.y));
  vec4 weights = sampleCoarseGrid();
  vec2 relative = stored - raster.zero;
  vec2 converted = vec2(dot(weights.xy, relative), dot(weights.zw, relative));
  return raster.mode == LENGTH ? length(converted) : raster.mode == FIRST ? converted.x : converted.y;
}

vec3 mapColour(float value) {
  float scaled = raster.isLog > 0 ? log(max(value, 1e-30)) : value;
  return sampleNearest(colours, vec2(clamp((scaled - raster.domain.x) / raster.domain.y, 0., 1.), 0.)).rgb;
}

bool hasFlag(int mask, int flag) {
  return flag < 31 && ((mask >> flag) & 1) == 1;
}

void main() {
  if (gl_FragCoord.x < raster.columns.x || gl_FragCoord.x >= raster.columns.y) discard;
  vec2 uv = toUv(raster.extent, meshPosition);
  vec3 colour;

  if (raster.mode == BITMAP) {
    colour = texture(first, uv).rgb;
  } else if (raster.mode == IMAGE || raster.mode == WARPED) {
    if (raster.mode == WARPED) {
      uv += sampleCoarseGrid().xy / raster.extentPx;
      if (any(lessThan(uv, vec2(0.))) || any(greaterThanEqual(uv, vec2(1.)))) discard;
    }
    float value = raster.isSmooth > 0 ? sampleBilinear(uv) : sampleNearest(first, uv).r;
    if (isMissing(value)) discard;
    colour = mapColour(value);
  } else {
    int flag = int(sampleNearest(flags, uv).r * 255. + .5);
    if (!hasFlag(raster.visibleFlags, flag)) discard;
    if (raster.mode == FLAG) {
      colour = texelFetch(colours, ivec2(flag, 0), 0).rgb;
    } else {
      vec2 stored = vec2(sampleNearest(first, uv).r, sampleNearest(second, uv).r);
      if (isMissing(stored.x) || isMissing(stored.y)) discard;
      colour = mapColour(evaluateFormula(stored));
    }
    bool isOnHatch = mod(gl_FragCoord.x + gl_FragCoord.y, 6.) < 2.;
    if (isOnHatch && hasFlag(raster.hatchedFlags, flag)) {
      colour = mix(colour, vec3(step(colour.g, .5)), .7);
    }
  }
  fragColor = vec4(colour, raster.opacity);
}

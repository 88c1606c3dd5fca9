import { Layer, project32, type LayerProps } from '@deck.gl/core';
import type { Texture } from '@luma.gl/core';
import { Model } from '@luma.gl/engine';
import fs from '../../../../shaders/map/raster.frag.glsl?raw';
import vs from '../../../../shaders/map/raster.vert.glsl?raw';
import { ZERO, type AxisPair } from '../../../core/axes';
import { clamp } from '../../../core/math';
import type { FlagMask } from '../field-set';
import type { Box } from '../box';
import type { Domain } from '../colour-scale';
import { IDENTITY, type CoarseGrid, type WarpMesh } from '../mesh';
import type { TextureCache } from './texture-cache';

const MODES = ['bitmap', 'image', 'warped', 'flag', 'first', 'second', 'length', 'sigma'] as const;
const CHANNELS = { all: 0b1111, red: 0b1001, cyan: 0b1110 };

/** How a layer colours its draw items. */
export interface RasterStyle {
  readonly mode: (typeof MODES)[number];
  readonly opacity: number;
  readonly colours: Uint8Array;
  readonly domain?: Domain;
  /** A formula's weights or, for `warped`, the offsets. */
  readonly coarse?: CoarseGrid;
  readonly zero?: AxisPair;
  readonly visibleFlags?: FlagMask;
  readonly hatchedFlags?: FlagMask;
  readonly channels?: keyof typeof CHANNELS;
  /** The horizontal clip range, as fractions of the map's width. */
  readonly columns?: readonly [number, number];
}

/** One draw call. Its boxes are in the pixel coordinates of `mesh`. */
export interface RasterDrawItem extends RasterStyle {
  readonly mesh: WarpMesh;
  /** The part that is drawn. */
  readonly bounds: Box;
  /** What the textures cover. */
  readonly extent: Box;
  /** For overviews. Single pixels and result cells are never smoothed. */
  readonly isSmooth?: boolean;
  readonly first: Texture;
  readonly second?: Texture;
  readonly flags?: Texture;
}

const UNIFORM_TYPES = {
  cells: 'vec4<f32>',
  bounds: 'vec4<f32>',
  extent: 'vec4<f32>',
  coarseExtent: 'vec4<f32>',
  extentPx: 'vec2<f32>',
  zero: 'vec2<f32>',
  domain: 'vec2<f32>',
  columns: 'vec2<f32>',
  opacity: 'f32',
  mode: 'i32',
  isLog: 'i32',
  isSmooth: 'i32',
  visibleFlags: 'i32',
  hatchedFlags: 'i32',
} as const;
const GLSL_TYPES = { 'vec4<f32>': 'vec4', 'vec2<f32>': 'vec2', f32: 'float', i32: 'int' };

const UNIFORMS = [
  ...MODES.map((mode, code) => `const int ${mode.toUpperCase()} = ${code};`),
  'layout(std140) uniform rasterUniforms {',
  ...Object.entries(UNIFORM_TYPES).map(([name, type]) => `  highp ${GLSL_TYPES[type]} ${name};`),
  '} raster;\n',
].join('\n');

const rasterModule = {
  name: 'raster',
  vs: UNIFORMS,
  fs: UNIFORMS,
  uniformTypes: UNIFORM_TYPES,
} as const;

type RasterLayerProps = LayerProps & {
  readonly textures: TextureCache;
  /** Called at each draw. Bottom first. */
  readonly getDrawItems: () => readonly RasterDrawItem[];
};

/** Draws every raster of the map through one program, so a new tile or layer compiles nothing. */
export class RasterLayer extends Layer<RasterLayerProps> {
  static override layerName = 'DrapeLayer';

  declare state: { model: Model };

  override initializeState(): void {
    const shaders = this.getShaders({ vs, fs, modules: [project32, rasterModule] });
    const options = { ...shaders, id: this.id, topology: 'triangle-list', isInstanced: false };
    this.setState({ model: new Model(this.context.device, options) });
  }

  override draw(options: Parameters<Layer['draw']>[0]): void {
    const { model } = this.state;
    const { textures, getDrawItems } = this.props;
    const [width] = this.context.device.getDefaultCanvasContext().getDrawingBufferSize();
    const drawOptions = this.getModelDrawOptions(model, options);
    for (const item of getDrawItems()) {
      const uniforms = computeUniforms(item, width);
      const { first, second = first, flags = first, channels = 'all' } = item;
      const lookups = {
        mesh: textures.getMesh(item.mesh),
        colours: textures.getColourTable(item.colours),
        coarse: textures.getCoarseGrid(item.coarse ?? IDENTITY),
      };
      model.shaderInputs.setProps({ raster: { ...uniforms, ...lookups, first, second, flags } });
      model.setVertexCount(6 * uniforms.cells[2] * uniforms.cells[3]);
      model.draw(options.renderPass, {
        pipelineParameters: {
          ...drawOptions?.pipelineParameters,
          depthCompare: 'always',
          colorMask: CHANNELS[channels],
        },
      });
    }
  }
}

function computeUniforms(item: RasterDrawItem, widthPx: number) {
  const { mesh, extent, zero = ZERO, domain = { min: 0, max: 1 }, columns = [0, 1] } = item;
  const toCellBounds = ({ left, top, right, bottom }: Box) => {
    const [low, high] = [mesh.toCells({ x: left, y: top }), mesh.toCells({ x: right, y: bottom })];
    return [low.x, low.y, high.x, high.y];
  };
  const bounds = toCellBounds(item.bounds);
  const [column, row] = [0, 1].map((axis) =>
    clamp(Math.floor(bounds[axis]), 0, mesh.divisions - 1),
  );
  const countCells = (first: number, end: number) =>
    Math.max(1, Math.min(mesh.divisions, Math.ceil(end)) - first);
  const [low, high] = [domain.min, domain.max].map(domain.isLog ? Math.log : Number);
  return {
    cells: [column, row, countCells(column, bounds[2]), countCells(row, bounds[3])],
    bounds,
    extent: toCellBounds(extent),
    coarseExtent: toCellBounds(item.coarse?.extent ?? extent),
    extentPx: [extent.right - extent.left, extent.bottom - extent.top],
    zero: [zero.azimuth, zero.range],
    domain: [low, high - low],
    columns: columns.map((fraction) => fraction * widthPx),
    opacity: item.opacity,
    mode: MODES.indexOf(item.mode),
    isLog: Number(domain.isLog ?? false),
    isSmooth: Number(item.isSmooth ?? false),
    visibleFlags: item.visibleFlags ?? 0,
    hatchedFlags: item.hatchedFlags ?? 0,
  };
}

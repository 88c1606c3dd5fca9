import { OrthographicViewport } from '@deck.gl/core';
import { mapAxes, type AxisPair } from '../../core/axes';
import { clamp } from '../../core/math';
import { ZOOM_LIMITS, type Camera } from '../store/view';
import {
  computeBoundingBox,
  interpolateBox,
  intersectBoxes,
  sampleBox,
  toPoint,
  toPosition,
  type Box,
  type Point,
} from './box';
import type { MapProjection } from './projection';

export interface ScreenSize {
  readonly width: number;
  readonly height: number;
}

/** The size of the image as a fraction of the map: when fitted, and at the minimum zoom. */
const FIT_FRACTION = 0.94;
const MIN_IMAGE_FRACTION = 1 / 8;
const MAX_PIXEL_SIZE_PX = 96;
/** The zoom at which a hemisphere about fills the map. */
const HEMISPHERE_ZOOM = -14;
const PICK_TOLERANCE_PX = 6;

function fitCamera(box: Box, { width, height }: ScreenSize, fraction = 1): Camera {
  const scale =
    fraction * Math.min(width / (box.right - box.left), height / (box.bottom - box.top));
  return { ...interpolateBox(box, 0.5, 0.5), zoom: Math.log2(scale) };
}

/** deck.gl's viewport (world to screen) combined with a map projection (image to world). */
export class MapViewport extends OrthographicViewport {
  readonly camera: Camera;
  readonly screenBox: Box;
  readonly worldBox: Box;
  /** The bounding box of the part of the image that is on screen. */
  readonly visible: Box | undefined;
  /** The size of one image pixel in CSS pixels. */
  readonly pixelSize: AxisPair;
  readonly minZoom: number;
  readonly maxZoom: number;

  /** Without `camera`, the image is fitted to `size`. */
  constructor(
    readonly projection: MapProjection,
    readonly size: ScreenSize,
    camera = fitCamera(projection.mesh.footprint, size, FIT_FRACTION),
  ) {
    super({ ...size, target: [camera.x, camera.y, 0], zoom: camera.zoom });
    const { mesh, stereographic } = projection;
    this.camera = camera;
    this.screenBox = { left: 0, top: 0, right: size.width, bottom: size.height };
    const samples = sampleBox(this.screenBox, 4).map((point) => this.screenToWorld(point));
    this.worldBox = computeBoundingBox(samples);
    this.visible = intersectBoxes(
      mesh.box,
      computeBoundingBox(samples.map((point) => mesh.toPixel(point))),
    );
    const { u, v } = mesh.jacobian;
    const [azimuth, range] = [v, u].map(({ x, y }) => Math.hypot(x, y));
    this.pixelSize = { azimuth: this.scale * azimuth, range: this.scale * range };
    const minZoom = stereographic
      ? HEMISPHERE_ZOOM
      : fitCamera(mesh.footprint, size, MIN_IMAGE_FRACTION).zoom;
    this.minZoom = Math.max(minZoom, ZOOM_LIMITS.min);
    this.maxZoom = Math.min(
      Math.log2(MAX_PIXEL_SIZE_PX / Math.min(azimuth, range)),
      ZOOM_LIMITS.max,
    );
  }

  get screenCentre(): Point {
    return interpolateBox(this.screenBox, 0.5, 0.5);
  }

  /** The maximum distance from the pointer to a point window, in image pixels. */
  get tolerance(): AxisPair {
    return mapAxes((axis) => PICK_TOLERANCE_PX / this.pixelSize[axis]);
  }

  worldToScreen(world: Point): Point {
    const [x, y] = this.project([world.x, world.y]);
    return { x, y };
  }

  screenToWorld(screen: Point): Point {
    const [x, y] = this.unproject([screen.x, screen.y]);
    return { x, y };
  }

  toScreen(position: AxisPair): Point {
    return this.worldToScreen(this.projection.mesh.toWorld(toPoint(position)));
  }

  toPosition(screen: Point): AxisPair {
    return toPosition(this.projection.mesh.toPixel(this.screenToWorld(screen)));
  }

  clampZoom(zoom: number): number {
    return clamp(zoom, this.minZoom, this.maxZoom);
  }

  /** The camera that fits the box with these two corners on screen. */
  fitCorners(from: Point, to: Point): Camera {
    const box = computeBoundingBox([this.screenToWorld(from), this.screenToWorld(to)]);
    const camera = fitCamera(box, this.size);
    return { ...camera, zoom: this.clampZoom(camera.zoom) };
  }

  /** The camera with the same centre and the same area per image pixel in `projection`. */
  convertCamera(projection: MapProjection): Camera {
    const other = new MapViewport(projection, this.size);
    const [area, otherArea] = [this, other].map(
      ({ pixelSize }) => pixelSize.azimuth * pixelSize.range,
    );
    const zoom = other.clampZoom(other.zoom + Math.log2(area / otherArea) / 2);
    return { ...projection.mesh.toWorld(this.projection.mesh.toPixel(this.camera)), zoom };
  }
}

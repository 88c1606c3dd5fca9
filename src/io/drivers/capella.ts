// Driver for Capella's SLC products: a TIFF whose description, or `_extended.json`, holds the metadata.

import { z } from 'zod';
import { fromCartesian, toCartesian } from '../../geometry/ellipsoid';
import type { DatasetDescriptor } from '../datasets/descriptor';
import { createCorruptFileError } from '../errors';
import { parseDate } from '../headers/dates';
import { parseJson } from '../headers/json';
import { describeUnmodelledImage, describeZeroDopplerImage } from './zero-doppler';

const vectorSchema = z.tuple([z.number(), z.number(), z.number()]);
const metadataSchema = z.object({
  collect: z.object({
    start_timestamp: z.string(),
    image: z.object({
      rows: z.int(),
      columns: z.int(),
      pixel_spacing_row: z.number().optional(),
      center_pixel: z
        .object({ incidence_angle: z.number(), target_position: vectorSchema })
        .partial()
        .optional(),
      image_geometry: z.object({
        type: z.string(),
        doppler_centroid_polynomial: z
          .object({ coefficients: z.array(z.array(z.number())) })
          .optional(),
        first_line_time: z.string().optional(),
        delta_line_time: z.number().default(NaN),
        range_to_first_sample: z.number().default(NaN),
        delta_range_sample: z.number().default(NaN),
      }),
    }),
    radar: z.object({
      pointing: z.string(),
      transmit_polarization: z.string(),
      receive_polarization: z.string(),
    }),
    state: z.object({
      state_vectors: z.array(
        z.object({ time: z.string(), position: vectorSchema, velocity: vectorSchema }),
      ),
    }),
  }),
});

/** Adds the metadata in `text`, which was read from `headerName`, to the TIFF's complex band. */
export function describeCapellaImage(
  band: DatasetDescriptor,
  headerName: string,
  text: string,
): DatasetDescriptor {
  const {
    start_timestamp: start,
    image,
    radar,
    state,
  } = parseJson(headerName, text, metadataSchema).collect;
  const { name, height, width, geolocation } = band.info;
  if (image.rows !== height || image.columns !== width)
    throw createCorruptFileError(
      name,
      `it has ${height} rows and ${width} columns, but its Capella metadata describe ${image.rows} and ${image.columns}`,
    );
  const info = {
    ...band.info,
    format: 'Capella',
    date: parseDate(start),
    geolocation: geolocation?.kind === 'grid' ? geolocation : undefined,
    acquisition: { polarisation: radar.transmit_polarization + radar.receive_polarization },
  };
  const geometry = image.image_geometry;
  if (geometry.type !== 'slant_plane')
    return {
      ...band,
      info: describeUnmodelledImage(
        info,
        geometry.type === 'pfa' ? 'is in polar format' : `has ${geometry.type} geometry`,
      ),
    };
  if (geometry.doppler_centroid_polynomial?.coefficients.flat().some(Boolean))
    return {
      ...band,
      info: describeUnmodelledImage(
        info,
        'is focused to a Doppler centroid other than zero',
        geometry.delta_range_sample,
      ),
    };
  const centre = image.center_pixel?.target_position;
  const header = {
    stateVectors: state.state_vectors,
    firstLineTime: geometry.first_line_time,
    lineInterval: geometry.delta_line_time,
    nearRange: geometry.range_to_first_sample,
    rangeSpacing: geometry.delta_range_sample,
    lookSide: radar.pointing,
    sceneHeight:
      centre && Math.hypot(...centre) - Math.hypot(...toCartesian(fromCartesian(centre))),
    azimuthSpacing: image.pixel_spacing_row,
    incidenceDegrees: image.center_pixel?.incidence_angle,
  };
  return { ...band, info: describeZeroDopplerImage(info, header) };
}

// Driver for ICEYE's SLC products in HDF5, whose rows are azimuth.

import type { Container } from '../containers/hdf5/container';
import { planImageDataset } from '../containers/hdf5/plane';
import { readNumber, readNumbers, readString, readStrings } from '../containers/hdf5/values';
import { planIqImage } from '../datasets/derived-plans';
import { createDescriptor, type DatasetDescriptor } from '../datasets/descriptor';
import { createCorruptFileError } from '../errors';
import { describeZeroDopplerImage, METRES_PER_RANGE_SECOND } from './zero-doppler';

/** Undefined for another mission. */
export async function readIceyeHdf5(
  file: Container,
  path: string,
): Promise<DatasetDescriptor[] | undefined> {
  const { name } = file.source;
  const [real, imaginary] = [
    await planImageDataset(file, path, 's_i'),
    await planImageDataset(file, path, 's_q'),
  ];
  if (!real && !imaginary) return undefined;
  const plan = real && imaginary && planIqImage(real, imaginary);
  if (!plan)
    throw createCorruptFileError(name, 'its s_i and s_q are not two rasters of one size and type');
  const readScalar = async (key: string) => (await readNumber(file, key)) ?? NaN;
  const components = await Promise.all(
    ['posX', 'posY', 'posZ', 'velX', 'velY', 'velZ'].map((key) => readNumbers(file, key)),
  );
  const info = describeZeroDopplerImage(
    {
      ...plan.info,
      name,
      format: 'ICEYE HDF5',
      acquisition: { polarisation: await readString(file, 'polarization') },
    },
    {
      stateVectors: (await readStrings(file, 'state_vector_time_utc')).map((time, index) => {
        const values = components.map((component) => component[index]);
        return { time, position: values.slice(0, 3), velocity: values.slice(3) };
      }),
      firstLineTime: await readString(file, 'zerodoppler_start_utc'),
      lineInterval: await readScalar('azimuth_time_interval'),
      nearRange: (await readScalar('first_pixel_time')) * METRES_PER_RANGE_SECOND,
      rangeSpacing:
        METRES_PER_RANGE_SECOND / (await readScalar('range_sampling_rate')) ||
        (await readScalar('slant_range_spacing')),
      lookSide: await readString(file, 'look_side'),
      sceneHeight: await readScalar('avg_scene_height'),
      azimuthSpacing: await readScalar('azimuth_ground_spacing'),
      incidenceDegrees: await readScalar('incidence_center'),
    },
  );
  return [createDescriptor({ path, paths: [path], info, layout: plan.layout })];
}

// Selects the driver for an HDF5 file by its contents.

import { openContainer } from '../containers/hdf5/container';
import type { Driver } from './driver';
import { readCosmoSkyMed } from './cosmo-skymed';
import { readIceyeHdf5 } from './iceye-hdf5';
import { readHdf5Product } from './nisar';

export const readHdf5: Driver = async (context, path) => {
  const file = await openContainer(await context.files.open(path));
  return (
    (await readIceyeHdf5(file, path)) ??
    (await readCosmoSkyMed(file, path)) ??
    readHdf5Product(context, path)
  );
};

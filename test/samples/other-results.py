"""Writes a ROFF, a GOFF, an autoRIFT and geo_offsets files, in their producers' layouts, to sys.argv[1]."""
import os
import sys

import h5py
import netCDF4
import numpy as np
from osgeo import gdal, osr

os.chdir(sys.argv[1])
crs = osr.SpatialReference()
crs.ImportFromEPSG(3413)

with h5py.File('roff.h5', 'w') as file:
    file['science/LSAR/identification/referenceZeroDopplerStartTime'] = np.bytes_('2026-01-01T10:00:00')
    product = file.require_group('science/LSAR/ROFF')
    offsets = product.require_group('swaths/frequencyA/pixelOffsets')
    offsets.update(zeroDopplerTime=[10, 10.01], zeroDopplerTimeSpacing=0.01, slantRange=[9e5, 9e5 + 100], slantRangeSpacing=100.0)
    product.require_group('metadata/geolocationGrid').update(
        heightAboveEllipsoid=[0.0], zeroDopplerTime=[10, 10.01], slantRange=[9e5, 9e5 + 100], groundTrackVelocity=[[[7000.0, 5000.0]] * 2])
    parameters = product.require_group('metadata/processingInformation/parameters/pixelOffsets/frequencyA')
    for axis, skip in (('alongTrack', 10), ('slantRange', 20)):
        parameters.update({f'{axis}SkipWindowSize': skip, f'{axis}StartPixel': 50})
        for layer, window in (('layer1', 32), ('layer2', 64)):
            parameters.require_group(layer).update({f'{axis}WindowSize': window, f'{axis}SearchWindowSize': 16})
            offsets[f'HH/{layer}/{axis}Offset'] = np.float32([[35, 35], [35, np.nan]])
            offsets[f'HH/{layer}/{axis}Offset'].attrs['units'] = np.bytes_('meters')

# The GOFF and radar.tif cover the UAVSAR sample. The range offset is 1 m for each 0.001 degrees east of 118.44 W.
longitudes, latitudes = -118.44 + 1e-4 * np.arange(300), 34.2 - 1e-4 * np.arange(600)
with h5py.File('goff.h5', 'w', libver='latest') as file:
    file['science/LSAR/identification/referenceZeroDopplerStartTime'] = np.bytes_('2018-10-11T22:46:38')
    layer = file.require_group('science/LSAR/GOFF/grids/frequencyA/pixelOffsets/HH/layer1')
    cube = file.require_group('science/LSAR/GOFF/metadata/radarGrid')
    for group in (layer, cube):
        group.update(xCoordinates=longitudes, yCoordinates=latitudes, projection=np.uint32(4326))
    cube.update(heightAboveEllipsoid=[-500.0, 0.0], groundTrackVelocity=np.float64([np.full((600, 300), speed) for speed in (1, 200)]))
    for name, values in (('alongTrackOffset', -3), ('slantRangeOffset', 1000 * (longitudes + 118.44))):
        layer.create_dataset(name, data=np.full((600, 300), values, 'f4'), compression='gzip')
        layer[name].attrs['units'] = np.bytes_('meters')

with netCDF4.Dataset('autorift.nc', 'w') as file:
    for name, values in (('x', [60, 180]), ('y', [-2000060, -2000180])):
        file.createDimension(name, 2)
        file.createVariable(name, 'f8', name)[:] = values
    file.createVariable('mapping', 'S1').spatial_ref = crs.ExportToWkt()
    file.createVariable('img_pair_info', 'S1').setncatts(
        {'acquisition_date_img1': '20200101T12:00:00.', 'acquisition_date_img2': '20200111T12:00:00.'})
    for name, value in (('vx', 1461), ('vy', 2922)):
        variable = file.createVariable(name, 'i2', ('y', 'x'), fill_value=-32767, zlib=True)
        variable.setncatts({'units': 'meter/year', 'grid_mapping': 'mapping'})
        variable[:] = [[value, value], [value, -32767]]

for path, code, left, top, cell in (('geo.tif', 3413, 0, -2000000, 120), ('radar.tif', 32611, 360000, 3790000, 20000)):
    crs.ImportFromEPSG(code)
    raster = gdal.GetDriverByName('GTiff').Create(path, 2, 2, 2, gdal.GDT_Float32)
    raster.SetGeoTransform((left, cell, 0, top, 0, -cell))
    raster.SetSpatialRef(crs)
    for index, (name, value) in enumerate((('east', 40), ('north', 80)), 1):
        raster.GetRasterBand(index).SetDescription(name)
        raster.GetRasterBand(index).WriteArray(np.float32([[value, value], [value, np.nan]]))
    raster = None

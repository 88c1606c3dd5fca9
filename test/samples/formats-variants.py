"""Writes one image in many ways with GDAL, h5py and zipfile, for formats-variants.test.ts.

Each case is a file to open and the values that it must give, as float64 in NAME.expected.
"""
import itertools
import json
import os
import sys
import zipfile

import h5py
import numpy as np
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()
os.chdir(sys.argv[1])
HEIGHT, WIDTH = 75, 90
LARGE_OFFSET = 5_000_000_000
random = np.random.default_rng(1)
real = random.integers(0, 120, (HEIGHT, WIDTH)).astype('f8')
real[20:40] = 7  # runs, for LZW and PackBits
complex_ = real - 60 + 1j * random.integers(-99, 99, real.shape)
cases = []


def add_case(name, values, **extra):
    kind = 'c16' if np.iscomplexobj(values) else 'f8'
    np.ascontiguousarray(values, kind).tofile(f'{name}.expected')
    cases.append({'name': name, **extra})


def write_raster(name, values, type_name, options=(), driver='GTiff', **extra):
    source = gdal_array.OpenArray(np.ascontiguousarray(values))
    kind = gdal.GetDataTypeByName(type_name)
    gdal.Translate(name, source, format=driver, outputType=kind, creationOptions=list(options), **extra)


TILES = ['TILED=YES', 'BLOCKXSIZE=32', 'BLOCKYSIZE=16']
TYPES = 'CInt16 CInt32 CFloat32 CFloat64 Byte UInt16 Int16 UInt32 Int32 Float32 Float64'.split()
CODECS = [('NONE', 1), ('PACKBITS', 1), ('ZSTD', 1), ('ZSTD', 2), ('LZW', 1), ('LZW', 2), ('DEFLATE', 2), ('DEFLATE', 3)]
for type_name, (codec, predictor), order in itertools.product(TYPES, CODECS, ['LITTLE', 'BIG']):
    is_float = type_name.startswith('Float')
    if predictor == 3 and (not is_float or order == 'BIG') or predictor == 2 and type_name == 'CFloat64':
        continue
    values = complex_ if type_name[0] == 'C' else real / 8 - 20 if is_float else real
    name = f'{type_name}-{codec}-{predictor}-{order}.tif'
    layout = [[], TILES, TILES + ['BIGTIFF=YES']][len(cases) % 3]
    write_raster(name, values, type_name, [f'COMPRESS={codec}', f'PREDICTOR={predictor}', f'ENDIANNESS={order}', *layout])
    add_case(name, values)

for interleave, options in itertools.product(['PIXEL', 'BAND'], [[], TILES, ['COMPRESS=LZW', 'PREDICTOR=2'], ['COMPRESS=ZSTD', 'PREDICTOR=3']]):
    name = f'bands-{len(cases)}.tif'
    write_raster(name, np.stack([real * 2, real, real * 3]), 'Float32', [f'INTERLEAVE={interleave}', *options])
    add_case(name, real, dataset='2')

write_raster('half.tif', real / 8, 'Float32', ['NBITS=16'])
add_case('half.tif', real / 8)
write_raster('cog.tif', complex_, 'CFloat32', [], 'COG')
add_case('cog.tif', complex_)
with_no_data = np.where(np.arange(WIDTH) < 64, -9999, real)
write_raster('sparse.tif', with_no_data, 'Float32', [*TILES, 'SPARSE_OK=TRUE'], noData=-9999)
add_case('sparse.tif', with_no_data, info={'noData': -9999})
for driver, name in [('ENVI', 'envi.slc'), ('ISCE', 'isce.slc'), ('ROI_PAC', 'roi.slc')]:
    write_raster(name, complex_, 'CFloat32', driver=driver)
    add_case(name, complex_, info={'format': driver})

BOUNDS_BY_CRS = {
    'EPSG:32633': [500000, 7000000, 500900, 6999250],
    'EPSG:3413': [-200000, -2000000, -199100, -2000750],
    'EPSG:3031': [200000, 900000, 200900, 899250],
    'EPSG:4326': [4, 53, 4.9, 52.25],
    '+proj=stere +lat_0=-90 +lat_ts=-70 +lon_0=30 +datum=WGS84': [200000, 900000, 200900, 899250],
    '+proj=tmerc +lon_0=11 +k=0.9999 +x_0=3000 +ellps=GRS80': [20000, 6000000, 20900, 5999250],
    '+proj=laea +lat_0=80 +lon_0=5 +datum=WGS84': [20000, 60000, 20900, 59250],
    '+proj=lcc +lat_0=40 +lon_0=9 +lat_1=35 +lat_2=45 +x_0=7 +datum=WGS84': [20000, 60000, 20900, 59250],
    '+proj=aea +lat_0=50 +lon_0=-154 +lat_1=55 +lat_2=66 +datum=WGS84': [20000, 60000, 20900, 59250],
}
for (crs, bounds), form in itertools.product(BOUNDS_BY_CRS.items(), ['Area', 'Point', 'VRT', 'ENVI']):
    name = f'placed-{len(cases)}' + {'VRT': '.vrt', 'ENVI': '.img'}.get(form, '.tif')
    if form == 'VRT':
        gdal.Translate(name, cases[-1]['name'], format='VRT')
    else:
        driver = 'ENVI' if form == 'ENVI' else 'GTiff'
        write_raster(name, real, 'Float32', driver=driver, outputSRS=crs, outputBounds=bounds, metadataOptions=[f'AREA_OR_POINT={form}'])
    system, degrees = osr.SpatialReference(), osr.SpatialReference()
    system.SetFromUserInput(crs)
    degrees.SetFromUserInput('+proj=longlat +datum=WGS84')
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    centre = gdal.ApplyGeoTransform(gdal.Open(name).GetGeoTransform(), 0.5, 0.5)
    longitude, latitude, _ = osr.CoordinateTransformation(system, degrees).TransformPoint(*centre)
    add_case(name, real, firstPixel={'latitude': latitude, 'longitude': longitude})

points = [gdal.GCP(10 + x / 10000, 60 - y / 10000, 0, x, y) for y in (0, 40, 75) for x in (0, 90)]
write_raster('points.tif', complex_, 'CInt16', GCPs=points, outputSRS='EPSG:4326')
add_case('points.tif', complex_, firstPixel={'latitude': 59.99995, 'longitude': 10.00005})

IMAGE = 'science/LSAR/RSLC/swaths/frequencyA/HH'
GZIP = {'chunks': (16, 32), 'compression': 'gzip', 'shuffle': True}
STORAGES = {
    'contiguous': {},
    'chunked': {'chunks': (16, 32)},
    'gzip': GZIP,
    'checksum': {**GZIP, 'fletcher32': True},
    'single': {**GZIP, 'chunks': (HEIGHT, WIDTH)},
    'many': {**GZIP, 'chunks': (2, 1)},
    'growing': {**GZIP, 'chunks': (2, 1), 'maxshape': (None, None)},
    'roomy': {**GZIP, 'maxshape': (200, 200)},
}
# Otherwise h5py takes a pair of halves for a complex type that numpy lacks.
h5py.get_config().complex_names = ('real', 'imaginary')
for (storage, options), version, part in itertools.product(STORAGES.items(), ['earliest', 'latest'], ['<f4', '<f2', '>f4']):
    name = f'{storage}-{version}-{len(cases)}.h5'
    with h5py.File(name, 'w', libver=version, track_order=part == '<f2', userblock_size=512 * (part == '>f4')) as file:
        file['pair'] = np.dtype([('r', part), ('i', part)])
        pairs = np.stack([complex_.real, complex_.imag], -1).astype(part).view(file['pair'].dtype)
        file.create_dataset(IMAGE, real.shape, file['pair'], **options)[...] = pairs[..., 0]
        for index in range(700 if storage == 'many' else 12):
            file[IMAGE].parent[f'other{index}'] = index
    add_case(name, complex_)

h5py.get_config().complex_names = ('r', 'i')
for version in ['earliest', 'latest']:
    name = f'unwritten-{version}.h5'
    with h5py.File(name, 'w', libver=version, fs_strategy='page', fs_page_size=16384) as file:
        fill = np.complex64(complex(np.nan, np.nan))
        file.create_dataset(IMAGE, real.shape, 'c8', chunks=(1, 2), fillvalue=fill)[70:] = complex_[70:]
    add_case(name, np.where(np.arange(HEIGHT)[:, None] < 70, fill, complex_))

    for storage in ['contiguous', 'gzip', 'implicit']:
        name = f'far-{storage}-{version}.h5'
        with h5py.File(name, 'w', libver=version) as file:
            def create_early_allocation(chunks=None):
                properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
                properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
                if chunks:
                    properties.set_chunk(chunks)
                else:
                    properties.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
                return properties
            h5py.h5d.create(file.id, b'gap', h5py.h5t.STD_U8LE, h5py.h5s.create_simple((LARGE_OFFSET,)), create_early_allocation())
            options = {'dcpl': create_early_allocation((16, 32))} if storage == 'implicit' else STORAGES[storage]
            file.create_dataset(IMAGE, data=complex_.astype('c8'), **options)
        assert os.path.getsize(name) > LARGE_OFFSET
        add_case(name, complex_)

for method in [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]:
    name = f'far-{method}.zip'
    with open(name, 'wb') as file:
        file.seek(LARGE_OFFSET)
        with zipfile.ZipFile(file, 'w', method) as archive:
            archive.write('cog.tif')
    add_case(name, complex_)

write_raster('scrambled.tif', real, 'Float32', ['COMPRESS=LZW', 'PREDICTOR=3', 'ENDIANNESS=BIG'])
with h5py.File('lzf.h5', 'w') as file:
    file.create_dataset(IMAGE, data=complex_, compression='lzf')
with h5py.File('other.h5', 'w') as file:
    file['timeseries'] = real
print(json.dumps(cases))

"""Reads [[code, longitude, latitude], ...] and prints each with GDAL's x and y appended."""

import functools
import json
import math
import sys

from osgeo import osr

osr.UseExceptions()


def create_crs(code):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(code)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


@functools.cache
def create_datum_shift(base_code):
    """Cached because the search for candidate operations is slow."""
    return osr.CoordinateTransformation(create_crs(4326), create_crs(base_code))


def project_point(code, longitude, latitude):
    crs = create_crs(code)
    if not crs.IsProjected():
        return create_datum_shift(code).TransformPoint(longitude, latitude)[:2]
    base_code = int(crs.GetAuthorityCode('GEOGCS'))
    shifted = create_datum_shift(base_code).TransformPoint(longitude, latitude)[:2]
    return osr.CoordinateTransformation(create_crs(base_code), crs).TransformPoint(*shifted)[:2]


results = []
for code, longitude, latitude in json.load(sys.stdin):
    try:
        x, y = project_point(code, longitude, latitude)
    except (RuntimeError, TypeError):
        continue  # This version of GDAL lacks the code or its projection method.
    if math.isfinite(x + y):
        results.append([code, longitude, latitude, x, y])
print(json.dumps(results))

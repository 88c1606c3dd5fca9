"""Prints [[code, longitude, latitude], ...]: the centre of each region where a datum has a shift."""

import json
import os
import sqlite3

from osgeo import osr

QUERY = """
SELECT DISTINCT t.source_crs_code, e.west_lon, e.east_lon, e.south_lat, e.north_lat
FROM helmert_transformation t
JOIN usage u ON u.object_table_name = 'helmert_transformation' AND u.object_auth_name = t.auth_name AND u.object_code = t.code
JOIN extent e ON e.auth_name = u.extent_auth_name AND e.code = u.extent_code
WHERE t.auth_name = 'EPSG' AND t.target_crs_code = 4326 AND NOT t.deprecated AND e.west_lon < e.east_lon
"""

paths = (os.path.join(directory, 'proj.db') for directory in osr.GetPROJSearchPaths())
rows = sqlite3.connect(next(filter(os.path.exists, paths))).execute(QUERY)
print(json.dumps([[int(code), (west + east) / 2, (south + north) / 2] for code, west, east, south, north in rows]))

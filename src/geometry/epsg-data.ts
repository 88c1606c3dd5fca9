// The build replaces this module with its value, so that bundles omit the rest of `epsg-index`.
import indexJson from 'epsg-index/all.json?raw';
import { buildEpsgTable } from './epsg-table';

export default buildEpsgTable(JSON.parse(indexJson));

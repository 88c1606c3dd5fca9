// From two raw products and a DEM to a geocoded map. The scene is simulated, with known motion.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeExtent } from '../../src/core/statistics';
import { expect, test } from '../support/browser';
import { driftscope, runCommand } from '../support/driftscope';
import { getSamplePath } from '../support/samples';

async function runSceneTool(...args: string[]): Promise<string> {
  const tool = getSamplePath('../tools/orbit_scenes.py');
  const { code, stdout, stderr } = await runCommand('/usr/bin/python3', ['-B', tool, ...args]);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** The geotransform, and east, north and up, as GDAL reads them. */
async function readMap(path: string) {
  const script =
    'import json, sys; from osgeo import gdal; map = gdal.Open(sys.argv[1]); ' +
    'print(json.dumps([map.GetGeoTransform(), map.ReadAsArray()[:3].astype(str).ravel().tolist()]))';
  const { stdout } = await runCommand('/usr/bin/python3', ['-c', script, path]);
  const [transform, texts] = JSON.parse(stdout) as [number[], string[]];
  return { transform, values: texts.map(Number) };
}

test('two NISAR products and a DEM give the true velocities, in the web app as in the CLI', async ({
  app,
  page,
}) => {
  const getPath = (name: string) => test.info().outputPath(name);
  const scene = getPath('scene');
  await runSceneTool('make', 'nisar-pair', scene, '--seed=3', '--latitude=52', '--longitude=180');
  const products = readdirSync(scene)
    .filter((name) => name.endsWith('.h5'))
    .sort();
  const [reference, secondary, dem] = [...products, 'dem.tif'].map((name) => join(scene, name));

  await app.drop([reference, secondary, dem]);
  await app.button('The ellipsoid').click();
  await app.run();

  await expect(page.getByRole('radio', { name: 'Geographic' })).toBeChecked();
  await expect(page.getByRole('combobox', { name: 'Unit' })).toHaveValue('m/yr');
  await expect(page.getByRole('radio', { name: 'Speed' })).toBeChecked();
  writeFileSync(getPath('app.tif'), (await app.export(/^Geocoded GeoTIFF/)).bytes);
  await page.screenshot({ path: getPath('velocity.png') });
  const score = JSON.parse(await runSceneTool('score', getPath('app.tif'), scene));
  expect(score.coverage).toBeGreaterThan(0.75);
  expect(score.misplacement_m.distance).toBeLessThan(15);

  const inputs = ['-r', reference, '-s', secondary, '--dem', dem, '--dem-datum', 'ellipsoid'];
  const { code, stderr } = await driftscope([
    'run',
    ...inputs,
    '--unit',
    'm/yr',
    '--geocode',
    '--op',
    getPath('cli'),
  ]);
  expect(code, stderr).toBe(0);
  const [fromApp, fromCli] = await Promise.all(
    ['app.tif', 'cli.tif'].map((name) => readMap(getPath(name))),
  );
  expect(fromApp.transform).toEqual(fromCli.transform);
  expect(fromApp.values.map(Number.isNaN)).toEqual(fromCli.values.map(Number.isNaN));
  // The two adapters round differently. 0.2 m/yr is a thousandth of a pixel.
  const differences = fromApp.values.map((value, cell) => Math.abs(value - fromCli.values[cell]));
  expect(computeExtent(differences).max).toBeLessThan(0.2);
});

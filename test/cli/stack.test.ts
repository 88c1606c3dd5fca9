import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { stackCommand } from '../../src/cli/stack';
import { pair } from '../../src/core/axes';
import { convertStack, correlateStack, memoryRaster } from '../../src/index';
import { simulatePair } from '../../src/simulate/simulate';
import { driftscope } from '../support/driftscope';
import { getTestEngine } from '../support/gpu';
import { createRadar } from '../support/orbit-pair';
import { writeImage } from '../support/simulated';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const size = pair(128);
const STEP = pair(0.5, -0.75);
const GRID = '--wh 32 --ww 32 --sh 5 --sw 5 --kh 30 --kw 20 --mm 19 --nwd 2 --nwa 3'.split(' ');
const FLAGS = [...GRID, '--method', 'precise', '--gross', '0', '--op', join(directory, 'out')];

function simulateDate(index: number, shift = pair(0)): Float32Array {
  const offset = pair(index * STEP.azimuth + shift.azimuth, index * STEP.range + shift.range);
  return simulatePair({ size, coherence: 1, offset }).secondary;
}

async function runStack(...args: string[]) {
  using spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  const code = await stackCommand([...FLAGS, ...args], { engine: await getTestEngine() });
  return { code, log: spy.mock.calls.join('\n') };
}

test('tasks, reruns and bad images lead to one series, without stale pairs', async () => {
  const writeDate = async (name: string, index: number) =>
    (await writeImage(directory, `${name}.slc`, simulateDate(index), size))[0];
  const paths = await Promise.all(['20240101', '20240113', '20240125', '20240206'].map(writeDate));
  const first = paths.slice(0, 3);
  expect((await runStack(...first, '--task', '1', '--tasks', '2')).log).toContain('2 done, 0 skip');
  expect((await runStack(...first)).log).toContain('1 done, 2 skipped');

  const [broken, points] = ['20240301.slc', 'points.csv'].map((name) => join(directory, name));
  writeFileSync(broken, 'text');
  writeFileSync(points, 'name,row,column\nsite,40,60\n');
  const repeated = await writeDate('copy_20240113', 1);
  const { code, log } = await runStack(...paths, broken, repeated, '--points', points);
  expect(code).toBe(2);
  expect(log).toContain('3 done, 3 skipped');
  expect(log).toContain(`${broken} is left out`);
  expect(log).toMatch(/copy_20240113.slc repeats the date 2024-01-13/);
  const rows = readFileSync(join(directory, 'out/timeseries.csv'), 'utf8').trim().split('\n');
  expect(rows.slice(1).map((row) => row.split(',').slice(4, 6).map(Number))).toEqual(
    paths.map((_, index) =>
      [STEP.azimuth, STEP.range].map((step) => expect.closeTo(index * step, 1)),
    ),
  );

  // The built program inverts on worker threads.
  const series = readFileSync(join(directory, 'out/timeseries.csv'), 'utf8');
  rmSync(join(directory, 'out/timeseries.csv'));
  expect((await driftscope(['stack', ...FLAGS, ...paths, '--points', points])).code).toBe(0);
  expect(readFileSync(join(directory, 'out/timeseries.csv'), 'utf8')).toBe(series);

  await writeDate('20240206', 4);
  expect((await runStack(...paths)).log).toMatch(/3 failed[^]*2024-02-06: disconnected/);
});

test('headerless dates take their layout from --width', async () => {
  const paths = ['20230101', '20230113'].map((day, index) => {
    const path = join(directory, `${day}.raw`);
    writeFileSync(path, simulateDate(index));
    return path;
  });
  const { log } = await runStack(...paths, '--width', '128');
  expect(log).toMatch(/2023-01-13: median offset \(\+0\.[45]\d, −0\.7\d\)/);
  await expect(runStack(...paths, '--width', '128', '--length', '7')).rejects.toThrow(/has 0/);
});

test('raw dates on their own grids are measured on the first, and another track is left out', async () => {
  const starts = [pair(0), pair(6, -9), pair(-7, 4), pair(0)];
  const rasters = starts.map((start, index) => {
    const radar = createRadar(0, {
      firstLineSeconds: -2e-3 * start.azimuth,
      nearRangeMetres: 850e3 - 5 * start.range,
      track: index < 3 ? 1 : 2,
    });
    const info = { name: `pass ${index}`, date: `2024-0${index + 1}-01T06:00:00Z`, radar };
    return memoryRaster(
      { ...info, width: 128, height: 128, sampleType: 'CFloat32', acquisition: {} },
      simulateDate(index, start),
    );
  });
  const params = { window: pair(32), search: pair(5), skip: pair(30, 20), margin: 19 };
  const stack = await correlateStack(
    await getTestEngine(),
    rasters,
    { ...params, count: pair(2, 3), method: 'precise' },
    { terrain: { height: 0 } },
  );
  expect(stack.problems).toEqual([expect.stringMatching(/pass 3 are from different tracks/)]);
  expect([...stack.result.pairCount]).toEqual(Array(6).fill(3));
  expect([...stack.result.displacements[2].range]).toEqual(
    Array(6).fill(expect.closeTo(2 * STEP.range, 1)),
  );
  // The orbit heads north, and a line is 13.5 m on the ground.
  const { components, getSeries } = await convertStack(stack);
  expect(getSeries(0)[2].values[components.indexOf('north')]).toBeCloseTo(13.5, 0);
});

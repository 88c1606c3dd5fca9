import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runCommand } from '../../src/cli/run';
import { pair } from '../../src/core/axes';
import { createRandom } from '../../src/core/random';
import { QualityFlag } from '../../src/model/quality-flags';
import { simulatePair, type SimulatedPair } from '../../src/simulate/simulate';
import { getTestEngine } from '../support/gpu';
import { createStreaks } from '../support/noisy-field';
import { writePair } from '../support/simulated';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();

async function createRunner(name: string, simulated: SimulatedPair, commonFlags: string) {
  const { reference, secondary } = await writePair(join(directory, name), simulated);
  const prefix = join(directory, name, 'offset');
  const engine = await getTestEngine();
  return async (flags: string) => {
    using log = vi.spyOn(console, 'error').mockReturnValue();
    const args = `--method precise ${commonFlags} ${flags}`.trim().split(' ');
    await runCommand(['-r', reference[0], '-s', secondary[0], '--op', prefix, ...args], { engine });
    return {
      log: log.mock.calls.join('\n'),
      summary: JSON.parse(readFileSync(`${prefix}.json`, 'utf8')),
      readRaster: (suffix: string) =>
        new Float32Array(new Uint8Array(readFileSync(`${prefix}${suffix}.bip`)).buffer),
    };
  };
}

test('the health summary names streaks, --destripe removes them, and the fit is judged', async () => {
  const streaks = createStreaks(20, 1);
  const offset = (row: number, column: number) => pair(streaks(row, column), 0.2);
  const simulated = simulatePair({ size: pair(1024), coherence: 0.9, offset });
  const run = await createRunner('streaks', simulated, '--gross 0 --wh 32 --ww 32 --sh 3 --sw 3');
  const before = await run('');
  expect(before.log).toContain('Health: The azimuth offsets have stripes');
  expect(before.summary.health).toMatchObject([{ kind: 'stripes', axis: 'azimuth' }]);

  const { log, summary, readRaster } = await run('--redo --destripe auto --tolerance 0.1');
  expect(summary.processing.destriping.degrees).toBeCloseTo(20, 0);
  const [raw, removed, filtered] = ['', '_stripes', '_filtered'].map(readRaster);
  expect(filtered).toEqual(raw.map((value, index) => value - removed[index]));
  const azimuth = filtered.filter((_, index) => index % 2 === 0);
  expect(Math.hypot(...azimuth) / Math.sqrt(azimuth.length)).toBeLessThan(0.06);
  expect(summary.processing.fits).toMatchObject([
    { verdict: 'outside', tolerance: 0.1, azimuth: { verdict: 'within' } },
  ]);
  expect(log).toContain('The misregistration is outside the tolerance of 0.1 px.');
  expect(log).not.toContain('Health');
});

test('the backward check follows a gross offset, and removes a false match', async () => {
  const size = 256;
  const simulated = simulatePair({ size: pair(size), coherence: 0.9, offset: pair(40.4, -33.3) });
  // The first window becomes a noisy copy of the ground 18 px to its right, which it then matches.
  const random = createRandom(1);
  for (let row = 64; row < 80; row++) {
    for (let offset = 2 * (row * size + 64); offset < 2 * (row * size + 80); offset++)
      simulated.reference[offset] = simulated.reference[offset + 2 * 18] + 100 * (random() - 0.5);
  }
  const grid = '--wh 16 --ww 16 --startpixeldw 64 --startpixelac 64 --nwd 2 --nwa 2';
  const run = await createRunner('backward', simulated, `${grid} --aa 40 --rr -33`);
  const { readRaster } = await run('--max-disagreement 0.5');
  const [falseMatch, ...trueMatches] = readRaster('_disagreement');
  expect(falseMatch).toBeCloseTo(18, 0);
  expect(Math.max(...trueMatches)).toBeLessThan(0.1);
  expect([...readRaster('_status')]).toEqual([0, 0, 0, 0]);
  expect([...readRaster('_filtered_status')]).toEqual([QualityFlag.inconsistent, 0, 0, 0]);
});

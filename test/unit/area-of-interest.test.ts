import { expect, test } from 'vitest';
import { setRegion } from '../../src/app/features/setup/area-of-interest';
import { selectParams, setParams } from '../../src/app/store/project';
import { pair } from '../../src/core/axes';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import { formatDriftscopeCommand } from '../../src/io/command-line/write-command-line';
import type { Params } from '../../src/model/parameter-table';
import { planGrid } from '../../src/model/window-grid';
import { createFakeApp, openFakePair } from '../support/fake-app';

const countWindows = (params: Params) => planGrid(params, pair(1024)).count;

test('a drawn region holds every window that fits, at any skip and in a copied command', async () => {
  const app = createFakeApp();
  await openFakePair(app, 'a', 'b');
  setParams(app, { window: pair(64), search: pair(20), skip: pair(64) });
  setRegion(app, { row: 100, column: 100, height: 256, width: 320 });
  expect(countWindows(selectParams(app))).toEqual(pair(4, 5));

  setParams(app, { skip: pair(32) });
  const { text } = formatDriftscopeCommand({ params: selectParams(app) });
  expect(countWindows(parseCommandLine(text).params)).toEqual(pair(7, 9));
});

test("ISCE's end pixel flags keep ISCE's window count", () => {
  const flags = '--startpixeldw 100 --startpixelac 100 --endpixeldw 356 --endpixelac 420';
  expect(countWindows(parseCommandLine(flags).params)).toEqual(pair(3, 4));
});

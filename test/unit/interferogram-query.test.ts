import { expect, test, vi } from 'vitest';
import { interferogramQuery } from '../../src/app/features/layers/interferogram';
import { selectResult, waitForQuery } from '../../src/app/store/query';
import { pair } from '../../src/core/axes';
import type { ViewRequest } from '../../src/pipeline/coregistration/view-plan';
import { createFakeApp, openFakePair } from '../support/fake-app';

test('a draft of the interferogram is followed by the final cells, once for each view', async () => {
  const app = createFakeApp();
  await openFakePair(app, 'a.slc', 'b.slc');
  const draftFlags: unknown[] = [];
  vi.spyOn(app.workers, 'callEngine').mockImplementation(async (name, input) => {
    if (name !== 'computeInterferogram') return undefined;
    const { area, allowsDraft } = (input as { view: ViewRequest }).view;
    draftFlags.push(allowsDraft);
    return { isDraft: allowsDraft && area.height > 256 } as never;
  });
  app.layers.setState({ visible: ['phase'] });
  for (const height of [1024, 512, 256]) {
    app.view.setState({ visible: { row: 0, column: 0, height, width: 1024 }, pixelSize: pair(1) });
    await waitForQuery(app, interferogramQuery);
    expect(selectResult(app, interferogramQuery)?.output?.isDraft).toBe(false);
  }
  expect(draftFlags).toEqual([true, false, true, false, true]);
});

import gateDispatches from '../../../shaders/stages/gate-dispatches.wgsl?raw';
import { computeDispatchGrid, type Recorder } from '../../gpu/recorder';
import type { Search } from './search';

/**
 * Calls `record`, whose outputs may be arbitrary if no window is active. A CPU then skips its
 * dispatches. A GPU runs them, because its batches are too large to have no active window often.
 */
export function recordIfAnyActive<T>(
  recorder: Recorder,
  { activeMask, windowCount }: Pick<Search, 'activeMask' | 'windowCount'>,
  record: () => T,
): T {
  const firstStep = recorder.steps.length;
  const result = record();
  if (!recorder.isCpu || !activeMask) return result;
  const gated = recorder.steps.splice(firstStep);
  const counts = Uint32Array.from(gated.flatMap(({ groups }) => computeDispatchGrid(groups)));
  const grids = recorder.upload('dispatch grids', counts);
  recorder.dispatch({
    kernel: { label: 'gate dispatches', sources: [gateDispatches] },
    args: { windowCount, stepCount: gated.length },
    buffers: { activeMask, grids },
    groups: 1,
    work: 0,
  });
  gated.forEach((step, index) => recorder.dispatch({ ...step, indirect: { grids, index } }));
  return result;
}

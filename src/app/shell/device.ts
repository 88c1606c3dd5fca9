import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { getErrorMessage } from '../../core/errors';
import { app } from '../app';
import { retryEngineQueries } from '../features/tuning/preview';

/** A preference of this computer, not of the project. If absent, the engine's default applies. */
export const useMemoryBudget = create<{ budgetBytes?: number }>()(
  persist(() => ({}), { name: 'driftscope-memory-budget', version: 1 }),
);

/** Applies the memory budget, and reads the adapter and its memory in use. */
export async function refreshDevice(): Promise<void> {
  const device = await app.workers.callEngine('configureDevice', useMemoryBudget.getState());
  app.tasks.setState({ device: { status: 'ready', ...device } });
}

export async function startDevice(): Promise<void> {
  const reconfigure = () => {
    app.attempt('The GPU did not respond', refreshDevice);
    retryEngineQueries(app);
  };
  useMemoryBudget.subscribe(reconfigure);
  app.workers.engineRestarts.addEventListener('restart', reconfigure);
  try {
    if (!isSecureContext)
      throw new Error('The web app was not loaded over HTTPS or from localhost.');
    if (!('gpu' in navigator)) throw new Error('This browser does not have WebGPU.');
    await refreshDevice();
  } catch (error) {
    app.tasks.setState({ device: { status: 'missing', reason: getErrorMessage(error) } });
  }
}

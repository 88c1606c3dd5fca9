import { attempt } from './app-state';
import { watchCamera } from './camera';
import { watchScene } from './scene';

export function startMap(): void {
  watchCamera();
  watchScene();
  // deck.gl is a third of the page's code, so it loads after the first screen.
  attempt('The map could not be started', async () => (await import('./renderer')).startRenderer());
}

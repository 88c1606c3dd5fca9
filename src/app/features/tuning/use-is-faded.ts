import { useEffect, useState } from 'react';
import type { Pin } from '../../../model/pin';
import { app } from '../../app';
import { isViewStale } from './preview';

/** Starting a fade on every edit would cost the preview a frame. */
const FADE_DELAY_MS = 75;

/** Whether the view of `pin` has been stale for `FADE_DELAY_MS`. An edit alone causes no render. */
export function useIsFaded(pin: Pin): boolean {
  const [isFaded, setFaded] = useState(false);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const update = () => {
      if (isViewStale(app, pin)) {
        timer ??= setTimeout(() => setFaded(true), FADE_DELAY_MS);
        return;
      }
      clearTimeout(timer);
      timer = undefined;
      setFaded(false);
    };
    const unsubscribe = app.subscribe(update);
    update();
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [pin]);
  return isFaded;
}

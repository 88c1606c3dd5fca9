import { useEffect, useRef } from 'react';
import { DeferredMount } from '../../components/DeferredMount';
import { useMapViewport } from '../../map/camera';
import { reportError } from '../../map/app-state';
import { DrawingHint } from './DrawingHint';
import { Legend } from './Legend';
import { MapToolbar } from './MapToolbar';
import classes from './MapView.module.css';
import { ScaleBar } from './ScaleBar';
import { StatusLine } from './StatusLine';
import { SwipeDivider } from './SwipeDivider';

/** Imports deck.gl, which the first screen does not wait for. */
const mountModule = import('../../map/mount');

function Surface() {
  const surface = useRef<HTMLDivElement>(null);
  useEffect(() => {
    let unmount: (() => void) | undefined;
    let isMounted = true;
    mountModule
      .then(({ mountMap }) => {
        if (isMounted && surface.current) unmount = mountMap(surface.current);
      })
      .catch((error: unknown) => reportError('The map could not be started', error));
    return () => {
      isMounted = false;
      unmount?.();
    };
  }, []);
  return (
    <div
      ref={surface}
      className={classes.surface}
      role="application"
      aria-label="Map"
      aria-keyshortcuts="ArrowLeft ArrowRight ArrowUp ArrowDown Plus - Space"
      aria-busy
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it takes the keys above
      tabIndex={0}
    />
  );
}

function ZoomBox() {
  const box = useMapViewport((state) => state.zoomBox);
  if (!box) return null;
  const { left, top, right, bottom } = box;
  return (
    <div
      className={classes.zoomBox}
      style={{ left, top, width: right - left, height: bottom - top }}
    />
  );
}

export function MapView() {
  return (
    <div className={classes.view}>
      <div className={classes.map}>
        <Surface />
        <ZoomBox />
        <SwipeDivider />
        <DeferredMount>
          <MapToolbar />
          <ScaleBar />
          <Legend />
        </DeferredMount>
        <DrawingHint />
      </div>
      <StatusLine />
    </div>
  );
}

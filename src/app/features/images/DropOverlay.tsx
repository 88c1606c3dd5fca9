import { useWindowEvent } from '@mantine/hooks';
import { useState } from 'react';
import { openGivenFiles, openGroundFiles, type GroundKind } from './choose-files';
import classes from './DropOverlay.module.css';
import { collectDroppedFiles } from './dropped-files';
import { IMAGE_ROLES } from '../../../model/raster';

const hasFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes('Files');

function findSlotAtPointer({ target }: DragEvent) {
  return IMAGE_ROLES.find(
    (slot) => target instanceof Element && target.closest(`[data-slot=${slot}]`),
  );
}

function findGroundAtPointer({ target }: DragEvent) {
  const element = target instanceof Element ? target.closest<HTMLElement>('[data-ground]') : null;
  return element?.dataset.ground as GroundKind | undefined;
}

/** Accepts files dropped anywhere in the window. A drop on an image's card goes to that slot. */
export function DropOverlay() {
  const [hint, setHint] = useState<string>();
  useWindowEvent('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    const slot = findSlotAtPointer(event);
    const ground = findGroundAtPointer(event);
    if (ground)
      setHint(ground === 'mask' ? 'Drop to add to the mask' : `Drop to mark ${ground} ground`);
    else setHint(slot ? `Drop to open as the ${slot}` : 'Drop to open');
  });
  useWindowEvent('dragleave', ({ relatedTarget }) => {
    if (!relatedTarget) setHint(undefined);
  });
  useWindowEvent('drop', (event) => {
    setHint(undefined);
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    const [files, ground] = [collectDroppedFiles(event.dataTransfer), findGroundAtPointer(event)];
    if (ground) openGroundFiles(files, ground);
    else openGivenFiles(files, findSlotAtPointer(event));
  });
  if (!hint) return null;
  return (
    <div className={classes.overlay}>
      <span className={classes.hint}>{hint}</span>
    </div>
  );
}

import { Button } from '@mantine/core';
import {
  cancelDrawing,
  canFinish,
  finishDrawing,
  useDrawing,
  type Tool,
} from '../../store/drawing';
import classes from './MapView.module.css';

const HINTS: Record<Tool, string> = {
  point: 'Click the place.',
  rectangle: 'Drag, or click two opposite corners.',
  line: 'Drag, or click both ends.',
  polygon: 'Click each corner, then press Enter or double-click.',
};

export function DrawingHint() {
  const { drawing } = useDrawing();
  if (!drawing) return null;
  return (
    <section aria-label="Drawing" className={classes.hint}>
      <output>
        <b>{drawing.purpose}.</b> {HINTS[drawing.tool]}
      </output>
      {drawing.tool === 'polygon' && (
        <Button size="compact-xs" disabled={!canFinish(drawing)} onClick={finishDrawing}>
          Finish
        </Button>
      )}
      <Button size="compact-xs" onClick={cancelDrawing}>
        Stop drawing
      </Button>
    </section>
  );
}

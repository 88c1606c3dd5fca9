import { MoveHorizontal } from 'lucide-react';
import { clamp } from '../../../core/math';
import { getSwipeNames, useScene } from '../../map/scene';
import { useView } from '../../store/view';
import { createFractionHandle } from '../layers/fraction-handle';
import classes from './MapView.module.css';

const MIN_FRACTION = 0.02;

/** The boundary between the shown run and the compared run, or the two stages of the interferogram. */
export function SwipeDivider() {
  const left = useScene((scene) => getSwipeNames(scene).at(0));
  const right = useScene((scene) => getSwipeNames(scene).at(1));
  const swipe = useView((viewport) => viewport.swipe);
  if (left === undefined || right === undefined) return null;
  const setSwipe = (fraction: number) =>
    useView.setState({ swipe: clamp(fraction, MIN_FRACTION, 1 - MIN_FRACTION) });
  return (
    <div
      {...createFractionHandle(`Swipe between ${left} and ${right}`, swipe, setSwipe)}
      className={classes.divider}
    >
      <span className={classes.side} data-side="left">
        {left}
      </span>
      <span className={classes.side} data-side="right">
        {right}
      </span>
      <span className={classes.grip}>
        <MoveHorizontal size={14} />
      </span>
    </div>
  );
}

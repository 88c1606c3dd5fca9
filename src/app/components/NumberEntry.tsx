import { Input } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { useRef, type CSSProperties, useState, type KeyboardEvent } from 'react';
import { getErrorMessage } from '../../core/errors';
import { clamp } from '../../core/math';
import { dispatchKey } from '../store/key-map';
import { isWithin, readTypedNumber, type NumberLimits } from './typed-number';
import classes from './NumberEntry.module.css';

export interface SliderRange {
  readonly min: number;
  readonly max: number;
  readonly log?: boolean;
}

interface EdgeSliderProps extends SliderRange {
  readonly value: number;
  readonly step: number;
  readonly disabled?: boolean;
  readonly onChange: (value: number, amend: boolean) => void;
}

/** Pointer input only: the number input provides the keyboard control. */
function EdgeSlider({ min, max, log, value, step, disabled, onChange }: EdgeSliderProps) {
  const hasMoved = useRef(false);
  const [toTrack, fromTrack] = log ? [Math.log, Math.exp] : [Number, Number];
  const length = toTrack(max) - toTrack(min);
  const fraction = (toTrack(clamp(value, min, max)) - toTrack(min)) / length;
  return (
    <input
      type="range"
      aria-hidden
      tabIndex={-1}
      className={classes.slider}
      style={{ '--fraction': `${100 * fraction}%` } as CSSProperties}
      disabled={disabled}
      max={1}
      step="any"
      value={fraction}
      onPointerDown={() => (hasMoved.current = false)}
      onPointerUp={(event) => event.currentTarget.blur()}
      onChange={({ currentTarget }) => {
        const next = Math.round(
          fromTrack(toTrack(min) + currentTarget.valueAsNumber * length) / step,
        );
        if (next === Math.round(value / step)) return;
        onChange(next * step, hasMoved.current);
        hasMoved.current = true;
      }}
    />
  );
}

export interface NumberRules extends NumberLimits {
  /** The increment of the arrow keys and the slider. */
  readonly step?: number;
  /** Adds a slider over the useful range, which may be narrower than `min` to `max`. */
  readonly slider?: SliderRange;
  readonly placeholder?: string;
  readonly disabled?: boolean;
}

export interface Edit {
  /** True for every move of a drag but the first. */
  readonly amend: boolean;
}

export interface NumberEntryProps extends NumberRules {
  readonly name: string;
  readonly help?: string;
  /** A short caption inside the input. */
  readonly suffix?: string;
  readonly value: number | undefined;
  /** May throw: the message goes to `onError`. */
  readonly onChange: (value: number, edit: Edit) => void;
  readonly onError: (message: string | undefined) => void;
}

/** Removes binary rounding error, as in 0.30000000000000004. */
const roundEntry = (value: number) => Number(value.toPrecision(10));

/** A number input: Enter or blur applies it, Escape reverts it, the arrow keys step it. */
export function NumberEntry(props: NumberEntryProps) {
  const { name, help, value, onChange, onError, slider, step = 1, disabled } = props;
  const [draft, setDraft] = useState<{ text: string; isInvalid?: boolean }>();
  const valueText = value === undefined || value === props.blank ? '' : String(roundEntry(value));

  function discardDraft() {
    setDraft(undefined);
    onError(undefined);
  }

  // A new `value`, as from undo or a preset, replaces an invalid draft.
  useDidUpdate(discardDraft, [value]);

  function applyText(text: string, edit: Edit = { amend: false }) {
    try {
      onChange(readTypedNumber(text, name, props), edit);
      discardDraft();
    } catch (error) {
      setDraft({ text, isInvalid: true });
      onError(
        valueText ? `${getErrorMessage(error)} Still using ${valueText}.` : getErrorMessage(error),
      );
    }
  }

  function handleKey(event: KeyboardEvent<HTMLElement>) {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (direction && value !== undefined) {
      event.preventDefault();
      const next = roundEntry(value + direction * step * (event.shiftKey ? 10 : 1));
      if (isWithin(next, props)) applyText(String(next));
    } else if ((event.ctrlKey || event.metaKey) && /^[yz]$/i.test(event.key)) {
      // The browser's undo would change the text and not `value`.
      event.preventDefault();
      if (draft) discardDraft();
      else if (!event.currentTarget.closest('[role=dialog]')) dispatchKey(event.nativeEvent);
    } else if (draft && event.key === 'Enter') applyText(draft.text);
    else if (draft && event.key === 'Escape') discardDraft();
  }

  return (
    <div className={classes.entry}>
      <Input
        aria-label={name}
        aria-description={help}
        inputMode="decimal"
        autoComplete="off"
        placeholder={props.placeholder}
        rightSection={props.suffix && <span className={classes.suffix}>{props.suffix}</span>}
        rightSectionWidth={props.suffix && 46}
        disabled={disabled}
        error={draft?.isInvalid}
        value={draft?.text ?? valueText}
        data-mantine-stop-propagation={draft ? true : undefined}
        onChange={(event) => setDraft({ text: event.currentTarget.value })}
        onBlur={() => draft && applyText(draft.text)}
        onKeyDown={handleKey}
      />
      {slider && (
        <EdgeSlider
          {...slider}
          step={step}
          disabled={disabled}
          value={value ?? slider.min}
          onChange={(next, amend) => applyText(String(roundEntry(next)), { amend })}
        />
      )}
    </div>
  );
}

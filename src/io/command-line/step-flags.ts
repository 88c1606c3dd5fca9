import {
  DEFAULT_TOLERANCE_PX,
  FIT_MODELS,
  MAX_STRIPE_DEGREES,
  type PostprocessOptions,
} from '../../model/postprocess-options';
import {
  createChoiceFlag,
  DECIMAL,
  createDecimalFlag,
  rejectFlag,
  createSwitchFlag,
  type Flag,
  type FlagValues,
} from './flags';

const destripe: Flag<'auto' | number> = {
  spellings: ['--destripe'],
  placeholder: 'auto|DEG',
  help: 'Removes parallel streaks. DEG is their direction from the range axis, positive toward later lines.',
  read(text, spelling) {
    if (text.toLowerCase() === 'auto') return 'auto';
    return DECIMAL.test(text) && Math.abs(Number(text)) <= MAX_STRIPE_DEGREES
      ? Number(text)
      : rejectFlag(
          spelling,
          `auto or degrees from -${MAX_STRIPE_DEGREES} to ${MAX_STRIPE_DEGREES}`,
          text,
        );
  },
};

export const STEP_FLAGS = {
  backwardCheck: createSwitchFlag(
    ['--backward-check'],
    'Correlates the secondary against the reference too, and writes the disagreement.',
  ),
  maxDisagreement: createDecimalFlag(
    ['--max-disagreement'],
    0.001,
    1000,
    'Makes that check, and removes windows that disagree by more, in pixels.',
  ),
  destripe,
  fit: createChoiceFlag(
    ['--fit'],
    FIT_MODELS,
    false,
    'Fits the misregistration of stable ground, and judges it.',
  ),
  tolerance: createDecimalFlag(
    ['--tolerance'],
    0.00001,
    1000,
    `The acceptable misregistration in pixels. Alone, it fits a plane. Default: ${DEFAULT_TOLERANCE_PX}.`,
  ),
};

/** `saved` with the steps that `flags` set. */
export function applyStepFlags(
  flags: FlagValues<typeof STEP_FLAGS>,
  saved: PostprocessOptions = {},
): PostprocessOptions {
  const { maxDisagreement = saved.maxDisagreement, destripe = saved.destripe } = flags;
  const { fit: model = saved.fit?.model ?? 'plane', tolerance = saved.fit?.tolerance } = flags;
  const fit =
    (flags.fit ?? flags.tolerance)
      ? { perRegion: false, subtract: false, ...saved.fit, model, tolerance }
      : saved.fit;
  return { ...saved, maxDisagreement, destripe, fit };
}

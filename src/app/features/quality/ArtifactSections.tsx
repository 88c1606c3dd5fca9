import { Anchor, Button, Text } from '@mantine/core';
import { ArrowLeftRight } from 'lucide-react';
import { MAX_STRIPE_DEGREES } from '../../../model/postprocess-options';
import { describeStripes } from '../../../postprocess/destripe';
import type { HealthIssue } from '../../../postprocess/health';
import { app, useApp } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { Hint, Note } from '../../components/Note';
import { NumberField } from '../../components/NumberField';
import { Section } from '../../components/Section';
import { showLayer } from '../../store/layers';
import { showSection } from '../../store/layout';
import { selectCanCheckBackward, startBackwardCheck } from './backward-check';
import {
  selectPostprocess,
  selectProcessedRun,
  setPostprocess,
  type ProcessedRun,
} from './postprocessing';

const DESTRIPE_CHOICES = [
  { value: 'none', label: 'None' },
  { value: 'auto', label: 'Find the direction' },
  { value: 'given', label: 'Given direction' },
] as const;

export function DestripeSection({ processedRun }: { processedRun: ProcessedRun }) {
  const { destripe } = useApp(selectPostprocess);
  const { stripes } = processedRun.processed;
  const valueByChoice = { none: undefined, auto: 'auto', given: stripes?.degrees ?? 0 } as const;
  return (
    <Section title="Destriping" defaultOpen={false} summary={stripes && `${stripes.degrees}°`}>
      <ChoiceField
        label="Remove streaks"
        help="Subtracts straight, parallel streaks, such as those of the ionosphere or of bursts. They are estimated from stable ground where it is marked."
        value={typeof destripe === 'number' ? 'given' : (destripe ?? 'none')}
        choices={DESTRIPE_CHOICES}
        onChange={(choice) => setPostprocess(app, { destripe: valueByChoice[choice] })}
      />
      {typeof destripe === 'number' && (
        <NumberField
          label="Direction"
          unit="°"
          help="From the range axis, positive toward later lines. 0 is banding along the lines."
          min={-MAX_STRIPE_DEGREES}
          max={MAX_STRIPE_DEGREES}
          step={0.1}
          slider={{ min: -90, max: 90 }}
          value={destripe}
          onChange={(degrees, edit) => setPostprocess(app, { destripe: degrees }, edit)}
        />
      )}
      {stripes && (
        <>
          <Text component="output" size="xs" c="dimmed">
            {describeStripes(stripes)}
          </Text>
          <Button
            onClick={() =>
              showLayer(stripes.rms.range > stripes.rms.azimuth ? 'stripesRange' : 'stripesAzimuth')
            }
          >
            Show what was removed
          </Button>
        </>
      )}
    </Section>
  );
}

export function BackwardSection({ processedRun }: { processedRun: ProcessedRun }) {
  const canCheck = useApp(selectCanCheckBackward);
  const isChecked = processedRun.run.record.results.disagreement !== undefined;
  async function showDisagreement() {
    if (isChecked || (await startBackwardCheck(app))) showLayer('disagreement');
  }
  return (
    <Section title="Backward check" defaultOpen={false} summary={isChecked && 'Done'}>
      <Hint>
        {isChecked
          ? 'A true match has a disagreement near 0. Set a threshold for it under Filters.'
          : 'Correlates the secondary against the reference too, and compares both directions. It needs the run’s images.'}
      </Hint>
      <Button
        leftSection={<ArrowLeftRight size={14} />}
        disabled={!isChecked && !canCheck}
        onClick={() => void showDisagreement()}
      >
        {isChecked ? 'Show the disagreement' : 'Correlate backward'}
      </Button>
    </Section>
  );
}

/** The section of the tab Quality that shows or corrects each issue. */
const ISSUE_SECTIONS: Record<HealthIssue['kind'], string> = {
  'pixel-locking': 'Fractional offsets',
  'search-boundary': 'Filters',
  ramp: 'Ramp correction',
  stripes: 'Destriping',
  scatter: 'Stable ground',
};

function showIssue({ kind, axis }: HealthIssue): void {
  showLayer(axis ?? 'status');
  showSection('quality', ISSUE_SECTIONS[kind]);
}

/** Renders nothing when all is well. */
export function HealthSummary() {
  const health = useApp(selectProcessedRun)?.processed.health;
  return health?.map((issue) => (
    <Note key={issue.kind} level="warning">
      {issue.message}{' '}
      <Anchor
        component="button"
        inherit
        underline="always"
        aria-label={`Show ${issue.kind.replace('-', ' ')}`}
        onClick={() => showIssue(issue)}
      >
        Show
      </Anchor>
    </Note>
  ));
}

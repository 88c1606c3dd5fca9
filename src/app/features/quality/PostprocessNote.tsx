import { Anchor } from '@mantine/core';
import { formatCount } from '../../../core/format';
import { hasPostprocessing } from '../../../model/postprocess-options';
import { app, useApp } from '../../app';
import { showTab, useLayout } from '../../store/layout';
import { updatePair } from '../../store/project';
import { selectComparedRun } from '../runs/runs';
import { selectLivePatch } from '../tuning/experiments';
import { type ProcessedRun, selectDisplayedFields, selectProcessedRun } from './postprocessing';
import { Hint } from '../../components/Note';

function describeEffects({ steps, processed: { counts, stripes, fits } }: ProcessedRun): string {
  const effects = [
    `${formatCount(counts.ok)} kept`,
    stripes && 'destriped',
    steps.fit?.subtract && fits.length > 0 && `${steps.fit.model} subtracted`,
    steps.smoothing && 'smoothed',
    counts.filled > 0 && `${formatCount(counts.filled)} filled`,
  ];
  return effects.filter(Boolean).join(', ');
}

/** Notes post-processing or a difference while the tab that controls it is hidden. */
export function PostprocessNote() {
  const processedRun = useApp(selectProcessedRun);
  const difference = useApp((store) => {
    const fields = selectDisplayedFields(store);
    return fields?.isDifference && fields.name;
  });
  const tab = useLayout((layout) => layout.tab);
  const hasPatch = useApp((store) => selectLivePatch(store) !== undefined);
  const isComparing = useApp(selectComparedRun) !== undefined;
  if (hasPatch && processedRun && (isComparing || hasPostprocessing(processedRun.steps))) {
    return <Hint>The map shows raw offsets while the live patch is on.</Hint>;
  }
  return (
    <>
      {tab !== 'quality' && processedRun && hasPostprocessing(processedRun.steps) && (
        <Hint>
          <Anchor component="button" inherit underline="always" onClick={() => showTab('quality')}>
            After quality steps
          </Anchor>
          : {describeEffects(processedRun)}
        </Hint>
      )}
      {tab !== 'runs' && difference && (
        <Hint>
          The map shows {difference}.{' '}
          <Anchor
            component="button"
            inherit
            underline="always"
            onClick={() => updatePair(app, { comparedRunId: undefined })}
          >
            Stop comparing
          </Anchor>
        </Hint>
      )}
    </>
  );
}

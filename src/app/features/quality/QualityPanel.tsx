import { Text, Stack } from '@mantine/core';
import { useState } from 'react';
import { AXES } from '../../../core/axes';
import { formatCount } from '../../../core/format';
import {
  DEFAULT_TOLERANCE_PX,
  FIT_MODELS,
  type FitModel,
  MAX_GAP_CELLS,
  SMOOTHING_SIZES,
} from '../../../model/postprocess-options';
import { hasStablePolygon } from '../../../postprocess/stable-ground';
import { describeVerdict } from '../../../postprocess/surface-correction';
import { app, useApp } from '../../app';
import { ChoiceField, SwitchField } from '../../components/ChoiceField';
import { Hint, Note } from '../../components/Note';
import { NumberField } from '../../components/NumberField';
import { Plot } from '../../components/plot/Plot';
import { Section } from '../../components/Section';
import { selectShownRun } from '../runs/runs';
import { BackwardSection, DestripeSection } from './ArtifactSections';
import { DataTable } from './DataTable';
import { FiltersSection } from './FiltersSection';
import { createFractionPlot } from './plots';
import {
  type ProcessedRun,
  selectPostprocess,
  setPostprocess,
  selectProcessedRun,
} from './postprocessing';
import { ProfileSection } from './ProfileSection';
import { StableSection } from './StableSection';
import { createFitTable, MAX_FIT_TABLES } from './tables';

const MODEL_LABELS = { none: 'None', constant: 'Constant', plane: 'Plane', quadratic: 'Quadratic' };
const MODEL_CHOICES = (['none', ...FIT_MODELS] as const).map((value) => ({
  value,
  label: MODEL_LABELS[value],
}));

function FitSection({ processedRun }: { processedRun: ProcessedRun }) {
  const { fit, regions } = useApp(selectPostprocess);
  const { fits } = processedRun.processed;
  const setModel = (model: FitModel | 'none') =>
    setPostprocess(app, {
      fit: model === 'none' ? undefined : { perRegion: false, subtract: false, ...fit, model },
    });
  return (
    <Section
      title="Ramp correction"
      defaultOpen={false}
      summary={
        fit && `${MODEL_LABELS[fit.model]}, ${fit.subtract ? 'subtracted' : 'not subtracted'}`
      }
    >
      <ChoiceField
        label="Fit"
        help="A polynomial surface fitted to the offsets on stable ground. The fit is robust to outliers."
        value={fit?.model ?? 'none'}
        choices={MODEL_CHOICES}
        onChange={setModel}
      />
      {fit && hasStablePolygon(regions) && (
        <SwitchField
          label="One fit per region"
          help="For steps between subswaths. Ground outside the stable regions takes the nearest one’s fit."
          value={fit.perRegion}
          onChange={(perRegion) => setPostprocess(app, { fit: { ...fit, perRegion } })}
        />
      )}
      {fit && (
        <SwitchField
          label="Subtract the fit"
          help="The map, the statistics and the exports then show the residuals."
          value={fit.subtract}
          onChange={(subtract) => setPostprocess(app, { fit: { ...fit, subtract } })}
        />
      )}
      {fit && (
        <NumberField
          label="Tolerance"
          unit="px"
          help="The misregistration that is acceptable. The verdict compares the fit with it, with 95% confidence."
          min={0.00001}
          step={0.001}
          value={fit.tolerance ?? DEFAULT_TOLERANCE_PX}
          onChange={(tolerance, edit) => setPostprocess(app, { fit: { ...fit, tolerance } }, edit)}
        />
      )}
      {fits.length === 1 && (
        <Note level={fits[0].verdict === 'within' ? 'info' : 'warning'}>
          {describeVerdict(fits[0])}
        </Note>
      )}
      {fits.slice(0, MAX_FIT_TABLES).map((each, index) => (
        <DataTable key={index} {...createFitTable(each, processedRun)} />
      ))}
      {fits.length > MAX_FIT_TABLES && <Hint>Exports list all {fits.length} fits.</Hint>}
    </Section>
  );
}

const SMOOTHING_CHOICES = [
  { value: '0', label: 'None' },
  ...SMOOTHING_SIZES.map((side) => ({ value: String(side), label: `${side} × ${side} cells` })),
];

function SmoothingSection({ processedRun }: { processedRun: ProcessedRun }) {
  const { smoothing, fillGaps } = useApp(selectPostprocess);
  const filled = `${formatCount(processedRun.processed.counts.filled)} filled`;
  const summary = [smoothing && `${smoothing} × ${smoothing}`, fillGaps && filled].filter(Boolean);
  return (
    <Section title="Smoothing and gaps" defaultOpen={false} summary={summary.join(', ')}>
      <ChoiceField
        label="Median smoothing"
        help="Replaces each offset by the median around it. It preserves edges, but the statistics then underestimate the noise."
        value={String(smoothing ?? 0)}
        choices={SMOOTHING_CHOICES}
        onChange={(choice) =>
          setPostprocess(app, {
            smoothing: SMOOTHING_SIZES.find((side) => side === Number(choice)),
          })
        }
      />
      <NumberField
        label="Fill gaps up to"
        unit="cells"
        help="Interpolates across gaps that measured windows enclose."
        integer
        min={0}
        max={MAX_GAP_CELLS}
        blank={0}
        placeholder="None"
        slider={{ min: 0, max: 25 }}
        value={fillGaps ?? 0}
        onChange={(cells, edit) => setPostprocess(app, { fillGaps: cells || undefined }, edit)}
      />
      {fillGaps && (
        <Text component="output" size="xs" c="dimmed">
          {filled}. They are marked on the map and in exports, and count in no statistic.
        </Text>
      )}
    </Section>
  );
}

function Histograms({ processedRun }: { processedRun: ProcessedRun }) {
  const [omitsStationary, setOmitsStationary] = useState(false);
  return (
    <>
      <SwitchField
        label="Exclude stationary ground"
        help="Stationary ground gives a real peak. This excludes offsets within half a pixel of the scene’s median."
        value={omitsStationary}
        onChange={setOmitsStationary}
      />
      {AXES.map((axis) => (
        <Plot
          key={axis}
          {...createFractionPlot(processedRun, axis, omitsStationary)}
          height={120}
        />
      ))}
    </>
  );
}

function FractionsSection({ processedRun }: { processedRun: ProcessedRun }) {
  return (
    <Section title="Fractional offsets" defaultOpen={false}>
      <Hint>
        Where offsets vary by pixels these should be flat. A peak at 0 shows bias toward whole
        pixels.
      </Hint>
      <Histograms processedRun={processedRun} />
    </Section>
  );
}

const MAX_WARNINGS = 3;

function Placeholder() {
  const run = useApp(selectShownRun);
  return (
    <Text p={12} size="xs" c="dimmed">
      {!run && 'After a run, filter its windows here, check it on stable ground and draw profiles.'}
      {run?.status === 'running' && 'The map shows raw offsets until the run ends.'}
    </Text>
  );
}

export function QualityPanel() {
  const processedRun = useApp(selectProcessedRun);
  if (!processedRun) return <Placeholder />;
  const { warnings } = processedRun.processed;
  return (
    <>
      <FiltersSection processedRun={processedRun} />
      <StableSection processedRun={processedRun} />
      <BackwardSection processedRun={processedRun} />
      <DestripeSection processedRun={processedRun} />
      <FitSection processedRun={processedRun} />
      {warnings.length > 0 && (
        <Stack gap={6} p={12}>
          {warnings.slice(0, MAX_WARNINGS).map((warning, index) => (
            <Note key={index} level="warning">
              {warning}
            </Note>
          ))}
        </Stack>
      )}
      <SmoothingSection processedRun={processedRun} />
      <ProfileSection />
      <FractionsSection processedRun={processedRun} />
    </>
  );
}

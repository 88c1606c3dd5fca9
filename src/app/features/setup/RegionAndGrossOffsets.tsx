import { Button, Group } from '@mantine/core';
import { MapPin, SquareDashed } from 'lucide-react';
import { formatCount } from '../../../core/format';
import type { RasterInfo } from '../../../model/raster';
import { app, attempt, useApp } from '../../app';
import { AxisHeadings } from '../../components/Field';
import { Section } from '../../components/Section';
import { pickFiles } from '../../components/pick-files';
import { Hint } from '../../components/Note';
import { drawOnMap, createRectBetween } from '../../store/drawing';
import {
  editProject,
  selectPair,
  selectParams,
  selectReferenceInfo,
  selectTerrainSource,
} from '../../store/project';
import { callAnalysis } from '../../workers/client';
import { GROSS_LABELS, GrossFields } from './GrossFields';
import { ParamField } from './ParamField';
import { clearRegion, hasRegion, setRegion } from './area-of-interest';
import { selectRunConfig } from './run-config';

async function loadPoints(reference: RasterInfo): Promise<void> {
  const [file] = await pickFiles({ accept: '.csv,.tsv,.txt' });
  if (!file) return;
  const terrain = selectTerrainSource(app);
  editProject(
    app,
    await callAnalysis('readPositions', { kind: 'points', file, reference, terrain }),
  );
}

async function drawRegion(): Promise<void> {
  const corners = await drawOnMap('rectangle', 'the region to correlate');
  if (corners) setRegion(app, createRectBetween(corners[0], corners[1]));
}

function RegionFields() {
  const reference = useApp(selectReferenceInfo);
  const points = useApp((store) => selectPair(store).points);
  const isBounded = useApp((store) => hasRegion(selectParams(store)));
  return (
    <>
      <Group gap={6} grow>
        <Button
          leftSection={<SquareDashed size={14} />}
          disabled={!reference || points !== undefined}
          onClick={() => attempt('Could not set the region', drawRegion)}
        >
          Draw a region
        </Button>
        <Button
          leftSection={<MapPin size={14} />}
          disabled={!reference}
          title="A CSV file of row and column, or of latitude and longitude, with any names"
          onClick={() =>
            reference && attempt('Could not read the points', () => loadPoints(reference))
          }
        >
          Load points
        </Button>
      </Group>
      {(points || isBounded) && (
        <Group justify="space-between" wrap="nowrap">
          <Hint>
            {points
              ? `Windows at listed points: ${formatCount(points.length)}`
              : 'Windows in part of the image'}
          </Hint>
          <Button
            size="compact-xs"
            onClick={
              points ? () => editProject(app, { points: undefined }) : () => clearRegion(app)
            }
          >
            {points ? 'Use the grid' : 'Use the whole image'}
          </Button>
        </Group>
      )}
      {!points && (
        <>
          <AxisHeadings />
          <ParamField name="start" />
          <ParamField name="end" />
          <ParamField name="count" />
          <ParamField name="margin" />
          <ParamField name="useCenter" />
          <ParamField name="coverRegion" />
        </>
      )}
    </>
  );
}

function Summary(): string {
  const { params, points, gross } = useApp(selectRunConfig);
  const { azimuth, range } = params.grossOffset;
  const area = hasRegion(params) ? 'Region' : 'Whole image';
  const windows = points
    ? `${formatCount(points.length)} ${points.length === 1 ? 'point' : 'points'}`
    : area;
  if (gross && gross.kind !== 'constant')
    return `${windows}, ${GROSS_LABELS[gross.kind].toLowerCase()}`;
  return azimuth || range ? `${windows}, gross (${azimuth}, ${range})` : windows;
}

/** The window positions in the reference, and the search centres in the secondary. */
export function RegionAndGrossOffsets() {
  return (
    <Section title="Region and gross offsets" summary={<Summary />} defaultOpen={false}>
      <RegionFields />
      <GrossFields />
    </Section>
  );
}

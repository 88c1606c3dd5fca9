import { Button, Group, Menu, NativeSelect, TextInput } from '@mantine/core';
import { FolderOpen, Pentagon, X } from 'lucide-react';
import { useState } from 'react';
import { formatCount } from '../../../core/format';
import type { PolygonsRequest } from '../../../io/tables/polygons';
import {
  POLYGON_ROLES,
  type PolygonRole,
  MAX_NAME_LENGTH,
  type MaskPolygon,
} from '../../../model/postprocess-options';
import type { RunRecord } from '../../../model/run-record';
import { hasStablePolygon } from '../../../postprocess/stable-ground';
import { app, attempt, useApp } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { IconButton } from '../../components/IconButton';
import { Hint, Note } from '../../components/Note';
import { pickFiles } from '../../components/pick-files';
import { Plot } from '../../components/plot/Plot';
import { Fold, Section } from '../../components/Section';
import { drawOnMap } from '../../store/drawing';
import { chooseGroundFiles } from '../images/choose-files';
import { selectConversion } from '../units/conversion';
import { DataTable } from './DataTable';
import {
  ROLE_STYLES,
  addDrawnPolygon,
  loadPolygons,
  removePolygons,
  updatePolygon,
  selectPolygons,
} from './mask-polygons';
import { createScatterPlot } from './plots';
import type { ProcessedRun } from './postprocessing';
import { createStableTables } from './tables';
import classes from './quality.module.css';

const ROLE_CHOICES = POLYGON_ROLES.map((value) => ({ value, label: ROLE_STYLES[value].label }));

async function drawPolygon(role: PolygonRole): Promise<void> {
  const ring = await drawOnMap('polygon', `Outline ${ROLE_STYLES[role].ground}`);
  if (ring) addDrawnPolygon(app, role, ring);
}

function AddRegion({ record }: { record: RunRecord }) {
  const [role, setRole] = useState<PolygonRole>('stable');
  const reference = record.reference;
  const loadGeoJson = (coordinates: PolygonsRequest['coordinates']) =>
    attempt('Could not load the regions', async () => {
      for (const file of await pickFiles({ accept: '.geojson,.json', multiple: true })) {
        await loadPolygons(app, { file, coordinates, role, reference });
      }
    });
  return (
    <>
      <ChoiceField
        label="Mark ground as"
        help="Stable ground gives the statistics and the fit. Moving ground keeps its offsets but never counts as stable. Excluded ground loses its offsets."
        value={role}
        choices={ROLE_CHOICES}
        onChange={setRole}
      />
      <Group gap={8} grow data-ground={role}>
        <Button
          leftSection={<Pentagon size={14} />}
          onClick={() => attempt('Could not add the region', () => drawPolygon(role))}
        >
          Draw a polygon
        </Button>
        <Menu>
          <Menu.Target>
            <Button leftSection={<FolderOpen size={14} />}>Load a file</Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item disabled={!reference.geolocation} onClick={() => loadGeoJson('geographic')}>
              GeoJSON in longitude and latitude{!reference.geolocation && ' (needs geolocation)'}
            </Menu.Item>
            <Menu.Item onClick={() => loadGeoJson('pixels')}>
              GeoJSON in pixels, as [column, row]
            </Menu.Item>
            <Menu.Item onClick={() => chooseGroundFiles(role)}>A raster or a shapefile</Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
    </>
  );
}

const INITIAL_ROW_COUNT = 6;
const ROW_COUNT_STEP = 50;

function RegionList({ regions }: { regions: readonly MaskPolygon[] }) {
  const [rowCount, setRowCount] = useState(INITIAL_ROW_COUNT);
  return (
    <>
      <ul aria-label="Regions" className={classes.regions}>
        {regions.slice(0, rowCount).map(({ name, role }, index) => (
          <li key={index}>
            <i style={{ background: ROLE_STYLES[role].colour }} />
            <TextInput
              aria-label={`Name of region ${index + 1}`}
              variant="unstyled"
              maxLength={MAX_NAME_LENGTH}
              value={name}
              onChange={(event) => updatePolygon(app, index, { name: event.currentTarget.value })}
            />
            <NativeSelect
              aria-label={`Role of ${name}`}
              data={ROLE_CHOICES}
              value={role}
              onChange={(event) =>
                updatePolygon(app, index, { role: event.currentTarget.value as PolygonRole })
              }
            />
            <IconButton
              icon={X}
              label={`Remove ${name}`}
              onClick={() => removePolygons(app, (each) => each === index)}
            />
          </li>
        ))}
      </ul>
      {regions.length > INITIAL_ROW_COUNT && (
        <Button.Group>
          <Button
            fullWidth
            disabled={rowCount >= regions.length}
            onClick={() => setRowCount(rowCount + ROW_COUNT_STEP)}
          >
            Show more
          </Button>
          <Button fullWidth onClick={() => removePolygons(app, () => true)}>
            Remove all {formatCount(regions.length)}
          </Button>
        </Button.Group>
      )}
    </>
  );
}

function Statistics({ processedRun }: { processedRun: ProcessedRun }) {
  const conversion = useApp(selectConversion);
  if (processedRun.processed.stable.length === 0) {
    return <Note level="warning">No kept window has its centre on stable ground.</Note>;
  }
  return (
    <>
      {createStableTables(processedRun, conversion).map((table) => (
        <DataTable key={table.caption} {...table} />
      ))}
      <Fold title="Scatter plot" defaultOpen>
        <Scatter processedRun={processedRun} />
      </Fold>
    </>
  );
}

function Scatter({ processedRun }: { processedRun: ProcessedRun }) {
  return <Plot {...createScatterPlot(processedRun)} height={190} />;
}

export function StableSection({ processedRun }: { processedRun: ProcessedRun }) {
  const regions = useApp(selectPolygons);
  const summary = `${regions.length} ${regions.length === 1 ? 'region' : 'regions'}`;
  return (
    <Section title="Stable ground" defaultOpen={false} summary={regions.length > 0 && summary}>
      <AddRegion record={processedRun.run.record} />
      {regions.length > 0 && <RegionList regions={regions} />}
      {!hasStablePolygon(regions) && (
        <Hint>Until you mark some as stable, all unmarked ground counts.</Hint>
      )}
      <Statistics processedRun={processedRun} />
    </Section>
  );
}

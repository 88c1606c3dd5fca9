import { Button, Menu } from '@mantine/core';
import { Download } from 'lucide-react';
import { useState } from 'react';
import { UNITS, validateUnit } from '../../../geometry/units';
import { validateGeocoding } from '../../../geometry/locate-windows';
import type { RunRecord } from '../../../model/run-record';
import { app, attempt, notify, useApp } from '../../app';
import { download } from '../../components/download';
import { MenuEntry, type MenuEntryProps } from '../../components/MenuEntry';
import { useMapViewport } from '../../map/camera';
import { selectReferenceInfo } from '../../store/project';
import type { ExportFormat } from '../../workers/analysis/operations';
import {
  CORRECTION_LABELS,
  selectComplexPair,
  selectCorrectingRun,
  selectCorrectionName,
} from '../layers/interferogram';
import {
  selectDisplayedFields,
  selectProcessedRun,
  waitForProcessedRun,
} from '../quality/postprocessing';
import { selectProfileView, writeProfileCsv } from '../quality/profile';
import { selectShownRun } from '../runs/runs';
import { saveSeriesCsv } from '../stack/StackDock';
import { createStackFiles, selectTimeSeries } from '../stack/time-series';
import { setTuning } from '../tuning/pins';
import { selectConversion } from '../units/conversion';
import {
  createExportFiles,
  getExportName,
  pickNewDirectory,
  type ExportVariant,
} from './export-files';
import { MapGridDialog } from './MapGridDialog';
import { saveResampled } from './save-resampled';

const NEEDS_RUN = 'Needs a finished run';

function getDisplayedName(): string {
  const fields = selectDisplayedFields(app);
  return fields ? getExportName(fields.record, fields.isDifference) : 'amplitude';
}

async function saveFile(format: ExportFormat, variant?: ExportVariant): Promise<void> {
  const [file] = await createExportFiles(app, format, variant);
  download(file.name, file);
}

async function saveZip(record: RunRecord): Promise<void> {
  const files = await createExportFiles(app, 'isce');
  download(`${getExportName(record)}.zip`, await app.workers.callAnalysis('zipFiles', files));
}

async function saveToDirectory(record: RunRecord): Promise<void> {
  const directory = await pickNewDirectory(getExportName(record));
  const files = await createExportFiles(app, 'isce');
  for (const file of files) {
    const handle = await directory.getFileHandle(file.name, { create: true });
    await file.stream().pipeTo(await handle.createWritable());
  }
  notify({ level: 'info', title: `Saved ${files.length} files in ${directory.name}` });
}

async function saveStackFiles(name?: string): Promise<void> {
  const files = await createStackFiles(app, name);
  download(
    name ?? 'stack.zip',
    name ? files[0] : await app.workers.callAnalysis('zipFiles', files),
  );
}

async function savePng(): Promise<void> {
  const { renderSnapshotPng } = await import('../../map/snapshot');
  download(`${getDisplayedName()}.png`, await renderSnapshotPng());
}

async function saveReport(): Promise<void> {
  // The report reads the displayed fields, which are raw while the live patch is enabled.
  setTuning(app, { isPatchEnabled: false });
  const { renderReport } = await import('./report/Report');
  const processedRun = await waitForProcessedRun(app);
  if (processedRun) download(`${getDisplayedName()}_report.html`, await renderReport(processedRun));
}

interface ExportItemProps extends Pick<MenuEntryProps, 'label' | 'hint'> {
  /** Disables the item and replaces `hint`. */
  readonly disabledReason?: string;
  readonly onSave: () => unknown;
}

function ExportItem({ label, hint, disabledReason, onSave }: ExportItemProps) {
  return (
    <MenuEntry
      label={label}
      hint={disabledReason ?? hint}
      disabled={disabledReason !== undefined}
      onClick={() => attempt(`Could not export ${label}`, onSave)}
    />
  );
}

/** The items, grouped under the name of the data that they save. */
function ExportItems({ onEditGrid }: { onEditGrid: () => void }) {
  const run = useApp(selectShownRun);
  const fields = useApp(selectDisplayedFields);
  const isProcessed = useApp(selectProcessedRun) !== undefined;
  const profileView = useApp(selectProfileView);
  const unit = useApp(selectConversion)?.unit ?? 'px';
  const isComplexPair = useApp(selectComplexPair) !== undefined;
  const correctionName = useApp(selectCorrectionName);
  const resampleReason = useApp((store) =>
    selectCorrectingRun(store) && !store.tasks.getState().activeRun
      ? undefined
      : `${NEEDS_RUN} of these images`,
  );
  const hasMap = useMapViewport(({ viewport }) => viewport !== undefined);
  const units = unit === 'px' ? 'in pixels' : `in pixels and ${UNITS[unit].label.toLowerCase()}`;
  const hasSeries = useApp(selectTimeSeries) !== undefined;
  const runReason = run?.status === 'done' ? undefined : NEEDS_RUN;
  const gridReason =
    runReason ??
    (run?.record.layout.kind === 'grid' ? undefined : 'Needs a grid. Save points as CSV');
  const { reference, ground } = run?.record ?? {};
  const geocodeReason = gridReason ?? (reference && validateGeocoding(reference, Boolean(ground)));
  const mapUnit = unit !== 'px' || !run || validateUnit(run.record, 'ground-m') ? unit : 'ground-m';
  return (
    <>
      {hasSeries && (
        <>
          <Menu.Label>Stack</Menu.Label>
          <ExportItem
            label="Stack as a zip"
            hint="A GeoTIFF for each date, the velocity and timeseries.nc"
            onSave={() => saveStackFiles()}
          />
          <ExportItem
            label="Time series for xarray"
            hint="timeseries.nc alone"
            onSave={() => saveStackFiles('timeseries.nc')}
          />
          <ExportItem
            label="Time series of points"
            hint="Pins, listed points and the clicked cell, as CSV"
            onSave={saveSeriesCsv}
          />
          <Menu.Divider />
        </>
      )}
      {fields?.isDifference && (
        <>
          <Menu.Label>{fields.name}</Menu.Label>
          <ExportItem
            label="Difference as GeoTIFF"
            hint={`Offset bands only, ${units}`}
            disabledReason={gridReason}
            onSave={() => saveFile('geotiff', { isDifference: true })}
          />
          <ExportItem
            label="Difference as CSV"
            hint={`A row for each window, ${units}`}
            disabledReason={runReason}
            onSave={() => saveFile('csv', { isDifference: true })}
          />
          <Menu.Divider />
        </>
      )}
      {run && (
        <Menu.Label>
          {fields?.isDifference ? `${run.name} alone, not the difference` : run.name}
        </Menu.Label>
      )}
      {(reference?.radar ?? reference?.geolocation) && (
        <>
          <ExportItem
            label="Geocoded GeoTIFF"
            hint={`A north-up map for GIS, in ${UNITS[mapUnit].label.toLowerCase()}`}
            disabledReason={geocodeReason}
            onSave={() => saveFile('geotiff', { isGeocoded: true })}
          />
          <ExportItem
            label="Geocoded NetCDF"
            hint="The same map, for xarray"
            disabledReason={geocodeReason}
            onSave={() => saveFile('netcdf', { isGeocoded: true })}
          />
          <MenuEntry
            label="Map grid…"
            hint="Coordinate system, posting, box and axes"
            onClick={onEditGrid}
          />
          <Menu.Divider />
        </>
      )}
      <ExportItem
        label="ISCE files as a zip"
        hint="Offsets, SNR, covariance and status, in pixels"
        disabledReason={gridReason}
        onSave={() => run && saveZip(run.record)}
      />
      <ExportItem
        label="ISCE files into a directory"
        hint="The same files, in a new subdirectory"
        disabledReason={gridReason}
        onSave={() => run && saveToDirectory(run.record)}
      />
      <ExportItem
        label="GeoTIFF"
        hint={`A cell for each window, ${units}`}
        disabledReason={gridReason}
        onSave={() => saveFile('geotiff')}
      />
      <ExportItem
        label="NetCDF"
        hint="The same bands, for xarray"
        disabledReason={gridReason}
        onSave={() => saveFile('netcdf')}
      />
      <ExportItem
        label="CSV"
        hint={`A row for each window, ${units}`}
        disabledReason={runReason}
        onSave={() => saveFile('csv')}
      />
      <ExportItem
        label="Run summary"
        hint="Inputs, parameters, steps and times, as JSON"
        disabledReason={runReason}
        onSave={() => saveFile('summary')}
      />
      {isComplexPair && (
        <ExportItem
          label="Resampled secondary"
          hint={`On the reference’s grid, with its phase. Correction: ${CORRECTION_LABELS[correctionName].toLowerCase()}`}
          disabledReason={resampleReason}
          onSave={() => saveResampled(app)}
        />
      )}
      <Menu.Divider />
      {fields && <Menu.Label>{fields.name}, as on the map</Menu.Label>}
      <ExportItem
        label="PNG"
        hint="This view, with colour bars and scale"
        disabledReason={hasMap ? undefined : 'Needs the map'}
        onSave={savePng}
      />
      <ExportItem
        label="HTML report"
        hint="One page of maps, statistics and parameters"
        disabledReason={isProcessed ? undefined : NEEDS_RUN}
        onSave={saveReport}
      />
      {isProcessed && profileView && (
        <ExportItem
          label="Profile as CSV"
          hint="Median and NMAD, with the line and the fit"
          onSave={() => download(`${getDisplayedName()}_profile.csv`, writeProfileCsv(profileView))}
        />
      )}
    </>
  );
}

export function ExportMenu() {
  const isEmpty = useApp((store) => !selectReferenceInfo(store) && !selectShownRun(store));
  const [isGridOpen, setIsGridOpen] = useState(false);
  return (
    <>
      <Menu position="bottom-end" width={320}>
        <Menu.Target>
          <Button leftSection={<Download size={14} />} disabled={isEmpty}>
            Export
          </Button>
        </Menu.Target>
        <Menu.Dropdown
          mah="calc(100dvh - 56px)"
          style={{ overflow: 'hidden auto', overflowWrap: 'anywhere' }}
        >
          <ExportItems onEditGrid={() => setIsGridOpen(true)} />
        </Menu.Dropdown>
      </Menu>
      <MapGridDialog isOpen={isGridOpen} onClose={() => setIsGridOpen(false)} />
    </>
  );
}

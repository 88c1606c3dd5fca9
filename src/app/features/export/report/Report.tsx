import { renderToStaticMarkup } from 'react-dom/server';
import { version } from '../../../../../package.json';
import { yieldToEventLoop } from '../../../../core/async';
import { AXES } from '../../../../core/axes';
import { app } from '../../../app';
import { createPlotData, createPlotOptions } from '../../../components/plot/plot-options';
import { formatInDomain } from '../../../map/colour-scale';
import { useScene } from '../../../map/scene';
import { useLayers } from '../../../store/layers';
import { formatGradient } from '../../layers/ColourBar';
import { DataTable } from '../../quality/DataTable';
import {
  createFractionPlot,
  createProfilePlot,
  createScatterPlot,
  type LabelledPlot,
} from '../../quality/plots';
import type { ProcessedRun } from '../../quality/postprocessing';
import { listProfileSettings, selectProfileView } from '../../quality/profile';
import {
  type TableData,
  createFitTable,
  MAX_FIT_TABLES,
  createProfileTable,
  createStableTables,
  createSummaryTable,
} from '../../quality/tables';
import { listParamRows } from '../../runs/describe-params';
import { selectConversion } from '../../units/conversion';
import { type ReportMap, renderReportMaps } from './report-maps';
import {
  createStatusTable,
  createImageTable,
  createStepsTable,
  createUnitBasisTable,
} from './report-tables';
import styles from './report.css?raw';
import uPlot from 'uplot';

interface ReportContent {
  readonly title: string;
  readonly notes: readonly string[];
  readonly maps: readonly ReportMap[];
  readonly plots: readonly { readonly label: string; readonly dataUrl: string }[];
  readonly statistics: readonly TableData[];
  readonly settings: readonly TableData[];
}

const CONTENT_SECURITY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

function MapFigure({ label, unit, scale, size, dataUrl }: ReportMap) {
  return (
    <figure>
      <figcaption>{unit ? `${label}, ${unit}` : label}</figcaption>
      <img
        className="map"
        alt={`Map of ${label}`}
        src={dataUrl}
        width={size.range}
        height={size.azimuth}
      />
      <div className="bar" style={{ background: formatGradient(scale.table) }} />
      <div className="bounds">
        <span>{formatInDomain(scale, scale.min)}</span>
        {scale.isLog && <span>logarithmic</span>}
        <span>{formatInDomain(scale, scale.max)}</span>
      </div>
    </figure>
  );
}

function Tables({ tables }: { tables: readonly TableData[] }) {
  return (
    <div className="tables">
      {tables.map((table, index) => (
        <DataTable key={index} {...table} />
      ))}
    </div>
  );
}

/** A self-contained document. React escapes every text in it. */
function Report({ title, notes, maps, plots, statistics, settings }: ReportContent) {
  return (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta httpEquiv="Content-Security-Policy" content={CONTENT_SECURITY_POLICY} />
        <meta name="viewport" content="width=device-width" />
        <title>{title}</title>
        <style>{styles}</style>
      </head>
      <body>
        <main>
          <h1>{title}</h1>
          {notes.map((note, index) => (
            <p key={index}>{note}</p>
          ))}
          <h2>Maps</h2>
          <div className="figures">
            {maps.map((map) => (
              <MapFigure key={map.label} {...map} />
            ))}
          </div>
          <h2>Statistics</h2>
          <Tables tables={statistics} />
          <div className="plots">
            {plots.map(({ label, dataUrl }) => (
              <figure key={label}>
                <figcaption>{label}</figcaption>
                <img alt={label} src={dataUrl} />
              </figure>
            ))}
          </div>
          <h2>Images and parameters</h2>
          <Tables tables={settings} />
        </main>
      </body>
    </html>
  );
}

const PLOT_SIZE = { width: 330, height: 200 };
const PRINT_THEME = { ink: '#3a4048', grid: '#e3e6e9' };

function renderPlot(content: LabelledPlot): Promise<{ label: string; dataUrl: string }> {
  return new Promise((resolve) => {
    const finish = (plot: uPlot) => {
      resolve({ label: content.label, dataUrl: plot.ctx.canvas.toDataURL() });
      plot.destroy();
    };
    const options = {
      ...createPlotOptions(content, PLOT_SIZE, PRINT_THEME),
      plugins: [{ hooks: { ready: finish } }],
    };
    new uPlot(options, createPlotData(content));
  });
}

/** The shown run as one HTML page: its maps as they are displayed, its statistics and its settings. */
export async function renderReport(processedRun: ProcessedRun): Promise<string> {
  const { run, steps, processed, difference } = processedRun;
  const { reference, secondary, params } = run.record;
  const scene = useScene.getState();
  const conversion = selectConversion(app);
  const view = selectProfileView(app);
  const profiles = view && view.windows > 0 ? [view] : [];
  const shownName = scene.shown?.source.name ?? run.name;
  const grossRows = run.grossSource ? [['Gross source', run.grossSource]] : [];
  const plotFactories = [
    ...profiles.map((profile) => () => createProfilePlot(profile)),
    ...(processed.stable.length > 0 ? [() => createScatterPlot(processedRun)] : []),
    ...AXES.map((axis) => () => createFractionPlot(processedRun, axis)),
  ];
  const notes = [
    `Made by Driftscope ${version} on ${new Date().toISOString().slice(0, 10)}. An offset is the position in ` +
      'the secondary minus that in the reference. Pairs are azimuth, range. In the maps, rows are azimuth ' +
      'and columns are range; grey has no value, and hatched cells were filled.',
    ...(run.status === 'done' ? [] : ['This run did not process every window.']),
    ...(difference
      ? [`Offset maps and the profile show ${shownName}; everything else describes ${run.name}.`]
      : []),
    ...(conversion?.withheld ? [conversion.withheld] : []),
    ...processed.warnings,
    ...processed.health.map(({ message }) => message),
  ];
  const maps = await renderReportMaps(scene, useLayers.getState().styles);
  const plots = [];
  for (const createPlot of plotFactories) {
    await yieldToEventLoop();
    const content = createPlot();
    await yieldToEventLoop();
    plots.push(await renderPlot(content));
  }
  await yieldToEventLoop();
  const report = (
    <Report
      title={`Offsets of ${reference.name} to ${secondary.name}: ${shownName}`}
      notes={notes}
      maps={maps}
      plots={plots}
      statistics={[
        createStatusTable(processedRun),
        ...createStableTables(processedRun, conversion),
        ...processed.fits.slice(0, MAX_FIT_TABLES).map((fit) => createFitTable(fit, processedRun)),
        ...profiles.map(createProfileTable),
        ...(difference ? [createSummaryTable(shownName, difference)] : []),
      ]}
      settings={[
        createImageTable('Reference', reference),
        createImageTable('Secondary', secondary),
        createUnitBasisTable(run.record),
        { caption: 'Parameters', rows: [...listParamRows(params), ...grossRows] },
        createStepsTable(steps, run.record, conversion),
        ...profiles.map((profile) => ({
          caption: 'Profile',
          rows: listProfileSettings(profile).map(([name, value]) => [
            name,
            String(Number(value.toPrecision(7))),
          ]),
        })),
      ]}
    />
  );
  const markup = renderToStaticMarkup(report);
  await yieldToEventLoop();
  return `<!doctype html>\n${markup}`;
}

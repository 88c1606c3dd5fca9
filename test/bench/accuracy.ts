import { Command, Option } from 'commander';
import { pair } from '../../src/core/axes';
import { InputError } from '../../src/core/errors';
import { METHODS, type MethodName, type Params } from '../../src/model/parameter-table';
import { parseParams } from '../../src/model/parameters';
import { Status } from '../../src/model/offset-field';
import { planGrid } from '../../src/model/window-grid';
import { createNodeEngine } from '../../src/node/gpu';
import {
  ACCURACY_SCENE_NAMES,
  createAccuracyScene,
  scoreResults,
  simulateUnrelatedPair,
  UNRELATED_SCENES,
  type Score,
} from '../../src/simulate/accuracy';
import {
  ARTIFACT_PARAMS,
  ARTIFACT_SCENE_NAMES,
  createArtifactScene,
} from '../../src/simulate/artifact-scenes';
import {
  createDeformationScene,
  DEFORMATION_PARAMS,
  DEFORMATION_SCENE_NAMES,
} from '../../src/simulate/deformation-scenes';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair, type SimulatedPair } from '../../src/simulate/simulate';

interface Options {
  table?: string[];
  scene?: string[];
  method: MethodName[];
  seed: number;
  size?: number;
  window?: number;
  skip?: number;
}

interface Row {
  readonly scene: string;
  readonly params: Partial<Params>;
  readonly simulate: () => SimulatedPair;
}

interface Table {
  /** What each cell holds. */
  readonly caption: string;
  readonly listRows: (options: Options) => Row[];
  readonly formatCell: (score: Score) => string[];
}

const UNRELATED_WINDOWS = [16, 24, 32, 48, 64, 128];

const formatPercent = (fraction: number) => (100 * fraction).toFixed(1);
const toPair = (side?: number) => (side === undefined ? undefined : pair(side));

const TABLES: Record<string, Table> = {
  rigid: {
    caption: 'RMS error in px / % within 1 px / % wrong / RMS of error over sigma',
    listRows: ({ size, seed, window = 64 }) =>
      ACCURACY_SCENE_NAMES.map((scene) => ({
        scene,
        params: { window: pair(window), skip: pair(window) },
        simulate: () => simulatePair(createAccuracyScene(scene, toPair(size), seed)),
      })),
    formatCell: ({ rms, good, wrong, errorOverSigma }) => [
      rms.toFixed(4),
      ...[good, wrong].map(formatPercent),
      errorOverSigma.toFixed(2),
    ],
  },
  deforming: {
    caption: '% accurate / % wrong / % overconfident / RMS of error over sigma',
    listRows: ({ size, seed, window = 64 }) =>
      DEFORMATION_SCENE_NAMES.map((scene) => ({
        scene,
        params: { ...DEFORMATION_PARAMS, window: pair(window) },
        simulate: () => simulatePair(createDeformationScene(scene, toPair(size), seed)),
      })),
    formatCell: ({ accurate, wrong, overconfident, errorOverSigma }) => [
      ...[accurate, wrong, overconfident].map(formatPercent),
      errorOverSigma.toFixed(2),
    ],
  },
  artifacts: {
    caption: '% measured / % wrong',
    listRows: ({ size, seed, window = 64 }) =>
      ARTIFACT_SCENE_NAMES.map((scene) => ({
        scene,
        params: { ...ARTIFACT_PARAMS, window: pair(window) },
        simulate: () => simulatePair(createArtifactScene(scene, toPair(size), seed)),
      })),
    formatCell: ({ measured, mismatched }) => [measured, mismatched].map(formatPercent),
  },
  unrelated: {
    caption: '% rejected',
    listRows: ({ size, seed, window }) =>
      Object.entries(UNRELATED_SCENES).flatMap(([scene, ground]) =>
        (window ? [window] : UNRELATED_WINDOWS).map((side) => ({
          scene,
          params: { window: pair(side), search: pair(12), skip: pair(side) },
          simulate: () =>
            simulateUnrelatedPair({
              ...ground,
              seed,
              size: pair(size ?? Math.min(2048, 32 * side)),
            }),
        })),
      ),
    formatCell: ({ missing }) => [formatPercent(missing)],
  },
};

const sceneNames = Object.values(TABLES).flatMap(({ listRows }) =>
  listRows({ method: [], seed: 1, window: 64 }).map(({ scene }) => scene),
);
const options = new Command('npm run accuracy --')
  .addOption(new Option('--table <name...>').choices(Object.keys(TABLES)))
  .addOption(new Option('--scene <name...>').choices(sceneNames))
  .addOption(new Option('--method <name...>').choices(METHODS).default(METHODS))
  .option('--seed <integer>', 'selects the speckle and the layout of each scene', Number, 1)
  .option('--size <pixels>', "the side of the images (default: each table's own)", Number)
  .option('--window <pixels>', 'the side of the windows (default: 64)', Number)
  .option('--skip <pixels>', "the spacing of the windows (default: each table's own)", Number)
  .parse()
  .opts<Options>();

const engine = await createNodeEngine();

async function computeCells(tableName: string, row: Row): Promise<string[]> {
  const simulated = row.simulate();
  const images = createRasters(simulated);
  const cells = [];
  for (const method of options.method) {
    const params = parseParams({
      ...row.params,
      method,
      skip: toPair(options.skip) ?? row.params.skip,
    });
    const layout = planGrid(params, simulated.size);
    // `ampcor` keeps the offsets of its weak and edge windows, as ISCE does, so they are scored too.
    const keepsWeak = method === 'ampcor' && tableName !== 'unrelated';
    const statuses = keepsWeak ? [Status.ok, Status.weak, Status.edge] : [Status.ok];
    try {
      const results = await engine.correlate({ images, params, layout, gross: params.grossOffset });
      const score = scoreResults(results, layout, simulated.truth, statuses);
      cells.push(TABLES[tableName].formatCell(score).join(' / '));
    } catch (error) {
      // `coherent` refuses real-valued images.
      if (!(error instanceof InputError)) throw error;
      cells.push('refused');
    }
  }
  engine.forget(images.reference);
  engine.forget(images.secondary);
  return cells;
}

const printRow = (cells: unknown[]) => console.log(`| ${cells.join(' | ')} |`);

console.log(`Seed ${options.seed}, on ${engine.adapter.name}`);
for (const [name, table] of Object.entries(TABLES)) {
  const rows = table
    .listRows(options)
    .filter(({ scene }) => options.scene?.includes(scene) ?? true);
  if (rows.length === 0 || options.table?.includes(name) === false) continue;
  console.log(`\n${name}: ${table.caption}\n`);
  const header = ['Scene', 'Window', ...options.method];
  printRow(header);
  printRow(header.map(() => '---'));
  for (const row of rows) {
    printRow([row.scene, row.params.window?.azimuth, ...(await computeCells(name, row))]);
  }
}
engine.destroy();

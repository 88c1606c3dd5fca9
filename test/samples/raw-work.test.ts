// The web app's work on raw products, without a browser: reopening it, and adding terrain to it.
import { expect, it, vi } from 'vitest';
import { openImages, selectOpening } from '../../src/app/features/images/images';
import { openFiles } from '../../src/app/features/images/open-files';
import { loadPolygons, updatePolygon } from '../../src/app/features/quality/mask-polygons';
import { addDrawnMask, loadMask } from '../../src/app/features/setup/mask';
import {
  relocateShapesQuery,
  setTerrain,
  terrainQuery,
} from '../../src/app/features/terrain/terrain';
import { openProjectFile, writeProjectFile } from '../../src/app/persistence/restore';
import type { AppStore } from '../../src/app/store/app-store';
import {
  editProject,
  selectPair,
  selectProject,
  selectReferenceInfo,
} from '../../src/app/store/project';
import { waitForQuery } from '../../src/app/store/query';
import type { Operation } from '../../src/app/workers/protocol';
import * as readerOperations from '../../src/app/workers/reader/operations';
import { pair } from '../../src/core/axes';
import { createRangeDopplerModel, GroundPosition } from '../../src/geometry/range-doppler';
import { readPoints } from '../../src/io/tables/points';
import { PixelMask } from '../../src/model/pixel-mask';
import { readFiles, type FileContents } from '../support/containers/files';
import { createRandomImage } from '../support/containers/image';
import { createRadarsatFiles } from '../support/containers/missions';
import { createFakeApp, FakeDatabase } from '../support/fake-app';
import { getSamplePath } from '../support/samples';

function createApp(database = new FakeDatabase()): AppStore {
  const app = createFakeApp({ database });
  const callReader = async (name: keyof typeof readerOperations, input: never) => {
    const operation: Operation = { ...readerOperations }[name];
    return operation(input, { transfer() {} } as never);
  };
  Object.assign(app.workers, { callReader });
  return app;
}

const listFiles = (contents: FileContents, directory = '') =>
  Object.entries(contents).map(([path, content]) => ({
    path: directory + path,
    file: new File([Buffer.from(content)], path, { lastModified: 1 }),
  }));

const sentinelFiles = listFiles(readFiles(getSamplePath('field/s1-two-date-annotation')));
const radarsatFiles = [1, 2].flatMap((seed) =>
  listFiles(createRadarsatFiles(createRandomImage(160, 160, 'CInt16', seed)), `product-${seed}/`),
);

// The names are those that release 0.1.0 gave to the images that it opened from these files.
it.each([
  ['Sentinel-1', sentinelFiles, /^S1A 2023-09-\d\d IW1 VV$/],
  ['RADARSAT-2', radarsatFiles, /^imagery_HH.tif band 1$/],
])('reopens work on %s images that are not the default datasets', async (_, files, name) => {
  const database = new FakeDatabase();
  const first = createApp(database);
  await openFiles(first, files);
  expect(selectReferenceInfo(first)?.name ?? '').not.toMatch(name);
  const [reference, secondary] = selectOpening(first).found.filter(({ plan }) =>
    name.test(plan.info.name),
  );
  await openImages(first, { reference, secondary });
  const points = [{ name: 'Site A', centre: pair(70, 90) }];
  editProject(first, { points });
  await vi.waitUntil(() => first.tasks.getState().storageStatus === 'saved');
  const project = new File([await writeProjectFile(first, '')], 'work.driftscope');

  const [restored, projectFirst, filesFirst] = [createApp(database), createApp(), createApp()];
  await openProjectFile(projectFirst, project);
  for (const app of [restored, projectFirst, filesFirst]) await openFiles(app, files);
  await openProjectFile(filesFirst, project);
  for (const app of [restored, projectFirst, filesFirst]) {
    expect(selectReferenceInfo(app)?.name).toMatch(name);
    expect(selectPair(app).points).toEqual(points);
  }
});

it('moves restored shapes in map coordinates onto a terrain that is chosen later', async () => {
  const database = new FakeDatabase();
  const first = createApp(database);
  await openFiles(first, sentinelFiles);
  const reference = selectReferenceInfo(first)!;
  const height = 4000;
  const corners = [pair(5000, 9000), pair(5000, 9300), pair(5100, 9000)];
  const ring = [...corners, corners[0]].map(({ azimuth, range }) => {
    const ground = new GroundPosition();
    createRangeDopplerModel(reference.radar!).locateAtHeight(azimuth, range, height, ground);
    return [ground.longitude, ground.latitude];
  });
  const file = new File([JSON.stringify({ type: 'Polygon', coordinates: [ring] })], 'rock.geojson');
  await loadPolygons(first, { file, coordinates: 'geographic', role: 'stable', reference });
  updatePolygon(first, 0, { name: 'Renamed', role: 'excluded' });
  await loadMask(first, [{ path: file.name, file }]);
  const drawn = [pair(10), pair(10, 20), pair(20)];
  addDrawnMask(first, drawn);
  editProject(first, {
    points: await readPoints('p.csv', `lon,lat\n${ring[0].join()}`, reference),
  });
  await vi.waitUntil(() => first.tasks.getState().storageStatus === 'saved');

  const app = createApp(database);
  await openFiles(app, sentinelFiles);
  const measureDistances = () => {
    const { points, postprocess } = selectPair(app);
    return [[points![0].centre], postprocess.regions![0].rings[0]].map((pixels) =>
      Math.min(
        ...pixels.map(({ azimuth, range }) =>
          Math.hypot(azimuth - corners[0].azimuth, range - corners[0].range),
        ),
      ),
    );
  };
  const isMasked = () => PixelMask.decode(selectPair(app).mask![0].pixels!).has(5020, 9050);
  expect(Math.min(...measureDistances())).toBeGreaterThan(100);
  expect(isMasked()).toBe(false);

  setTerrain(app, { height });
  for (const query of [terrainQuery, relocateShapesQuery]) await waitForQuery(app, query);
  expect(Math.max(...measureDistances())).toBeLessThan(0.05);
  expect(isMasked()).toBe(true);
  expect(selectPair(app).mask![1].rings).toEqual([drawn]);
  expect(selectPair(app).postprocess.regions).toMatchObject([
    { name: 'Renamed', role: 'excluded' },
  ]);
  expect(app.tasks.getState().notices).toEqual([]);
});

it('replaces the reference while the file of the secondary cannot be read', async () => {
  const app = createApp();
  const [first, second, third] = [1, 2, 3].map((seed) =>
    listFiles(createRadarsatFiles(createRandomImage(160, 160, 'CInt16', seed)), `product-${seed}/`),
  );
  await openFiles(app, first, 'reference');
  await openFiles(app, second, 'secondary');
  const before = selectProject(app).selection;
  for (const { file } of second) {
    const error = new DOMException('The file has changed.', 'NotReadableError');
    for (const method of ['slice', 'arrayBuffer', 'stream'] as const)
      vi.spyOn(file, method).mockThrow(error);
  }
  await openFiles(app, third, 'reference');
  const { reference, secondary } = selectProject(app).selection;
  expect([reference === before.reference, secondary]).toEqual([false, before.secondary]);
});

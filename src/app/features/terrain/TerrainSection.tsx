import { Button, Group, Text } from '@mantine/core';
import { X } from 'lucide-react';
import { toPathedFile } from '../../../io/sources/blob-files';
import { getBaseName } from '../../../io/sources/paths';
import { IMAGE_ROLES } from '../../../model/raster';
import { MAX_HEIGHT, MIN_HEIGHT, type TerrainChoice } from '../../../model/terrain';
import { app, attempt, useApp } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { IconButton } from '../../components/IconButton';
import { Hint, Note } from '../../components/Note';
import { NumberField } from '../../components/NumberField';
import { pickFiles } from '../../components/pick-files';
import { Section } from '../../components/Section';
import { selectPair, selectPairHandle, selectReferenceInfo } from '../../store/project';
import { selectResult } from '../../store/query';
import { orbitQuery, requiredTilesQuery, setDemFiles, setTerrain, terrainQuery } from './terrain';

const DATUMS = [
  { value: 'geoid', label: 'The geoid (sea level)' },
  { value: 'ellipsoid', label: 'The ellipsoid' },
] as const;

function chooseDem(): void {
  attempt('Could not open the DEM', async () => {
    const files = await pickFiles({ multiple: true });
    if (files.length > 0) setDemFiles(app, files.map(toPathedFile));
  });
}

function formatChoice(choice: TerrainChoice): string {
  if ('height' in choice) return 'One height';
  const [first, ...others] = choice.files;
  return getBaseName(first) + (others.length > 0 ? ` and ${others.length} more` : '');
}

function ChosenTerrain({ choice }: { choice: TerrainChoice }) {
  const { output, error } = useApp((store) => selectResult(store, terrainQuery)) ?? {};
  const datum = choice.datum ?? ('height' in choice ? 'ellipsoid' : output?.datum);
  const answers = DATUMS.map(({ value, label }) => (
    <Button
      key={value}
      size="compact-xs"
      variant="default"
      onClick={() => setTerrain(app, { ...choice, datum: value })}
    >
      {label}
    </Button>
  ));
  return (
    <>
      <Group justify="space-between" wrap="nowrap">
        <Text fw={500} truncate>
          {formatChoice(choice)}
        </Text>
        <IconButton size={22} icon={X} label="Remove the terrain" onClick={() => setTerrain(app)} />
      </Group>
      {'height' in choice && (
        <NumberField
          label="Height"
          unit="m"
          min={MIN_HEIGHT}
          max={MAX_HEIGHT}
          value={choice.height}
          onChange={(height, { amend }) => setTerrain(app, { ...choice, height }, { amend })}
        />
      )}
      {datum && (
        <ChoiceField
          label="Heights above"
          value={datum}
          choices={DATUMS}
          onChange={(value) => setTerrain(app, { ...choice, datum: value })}
        />
      )}
      {output && !output.terrain && (
        <Note level="warning" action={<Group gap={6}>{answers}</Group>}>
          What are the heights of this DEM measured from? Copernicus and SRTM use the geoid.
          ArcticDEM, REMA and DEMs prepared for ISCE or NISAR use the ellipsoid.
        </Note>
      )}
      {error && <Note level="error">{error}</Note>}
    </>
  );
}

/** Shown for an image with an orbit, or once a terrain is chosen. */
export function TerrainSection() {
  const choice = useApp((store) => selectPair(store).terrain);
  const hasOrbit = useApp((store) => selectReferenceInfo(store)?.radar !== undefined);
  const pair = useApp(selectPairHandle);
  const tiles = useApp((store) => selectResult(store, requiredTilesQuery));
  const orbitErrors = useApp((store) => selectResult(store, orbitQuery)?.output);
  if (!choice && !hasOrbit && !orbitErrors?.length) return null;
  const orbitNames = new Set(
    IMAGE_ROLES.flatMap((slot) => pair?.[slot].info.radar?.orbit.fileName ?? []),
  );
  return (
    <Section title="Terrain" summary={choice ? formatChoice(choice) : 'No DEM'}>
      {choice ? (
        <ChosenTerrain choice={choice} />
      ) : (
        <>
          <Hint>
            Drop a DEM to locate the results and to remove the offsets that terrain causes.{' '}
            {tiles?.output ?? tiles?.error}
          </Hint>
          <Group gap={6}>
            <Button size="compact-xs" variant="default" onClick={chooseDem}>
              Open a DEM…
            </Button>
            <Button
              size="compact-xs"
              variant="default"
              onClick={() => setTerrain(app, { height: 0 })}
            >
              Use one height
            </Button>
          </Group>
        </>
      )}
      {[...orbitNames].map((name) => (
        <Text key={name} size="xs" c="dimmed" truncate title={name}>
          Orbit: {name}
        </Text>
      ))}
      {orbitErrors?.map((message) => (
        <Note key={message} level="error">
          {message}
        </Note>
      ))}
    </Section>
  );
}

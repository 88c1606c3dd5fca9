import { Button, Group, Loader, Text, Title, UnstyledButton } from '@mantine/core';
import { FolderOpen, Lock, Mountain, Upload, Zap } from 'lucide-react';
import { SAMPLE_NAMES, SAMPLES } from '../../../simulate/sample-list';
import { chooseFiles, chooseDirectory } from './choose-files';
import classes from './Welcome.module.css';
import { app, attempt, useTasks } from '../../app';
import { openSample } from './images';

const SAMPLE_ICONS = { glacier: Mountain, fault: Zap };

/** Replaces the map until an image is open. */
export function Welcome() {
  const activity = useTasks(({ opening }) => opening.activity);
  return (
    <div className={classes.welcome}>
      <div className={classes.target}>
        <img src="icon.svg" alt="" width={44} height={44} />
        <Title order={2} fz={22} fw={600}>
          Drop two radar images here
        </Title>
        <Text c="dimmed" maw={460}>
          Drop files with their sidecars, zips or whole directories, in any order. Driftscope reads
          Sentinel-1, NISAR, OPERA and other missions’ products, and ISCE, GAMMA, SNAP, GMTSAR,
          ENVI, GeoTIFF and headerless files.
        </Text>
        <Group gap="xs" mt={6}>
          <Button
            size="sm"
            variant="filled"
            leftSection={<Upload size={15} />}
            onClick={() => chooseFiles()}
          >
            Choose files
          </Button>
          <Button
            size="sm"
            leftSection={<FolderOpen size={15} />}
            onClick={() => chooseDirectory()}
          >
            Choose a directory
          </Button>
        </Group>
        <Group gap={6} c="dimmed" fz="xs">
          <Lock size={12} /> Nothing is uploaded. Files stay on this computer.
        </Group>
      </div>
      <section aria-label="Try a sample" className={classes.samples}>
        <Title order={2} fz="sm" fw={500} c="dimmed">
          Try a simulated sample with known offsets
        </Title>
        {SAMPLE_NAMES.map((name) => {
          const Icon = SAMPLE_ICONS[name];
          return (
            <UnstyledButton
              key={name}
              className={classes.sample}
              onClick={() => attempt('Could not simulate the sample', () => openSample(app, name))}
            >
              {activity === name ? <Loader size={20} /> : <Icon size={20} />}
              <span>
                <Text span fw={600}>
                  {SAMPLES[name].title}
                </Text>
                <Text span display="block" size="xs" c="dimmed">
                  {SAMPLES[name].description}
                </Text>
              </span>
            </UnstyledButton>
          );
        })}
      </section>
    </div>
  );
}

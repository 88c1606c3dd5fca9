import { Button, Popover, Stack, Text } from '@mantine/core';
import { Cpu, Gpu } from 'lucide-react';
import { formatBytes } from '../../core/format';
import { getDefaultBudget, MIN_MEMORY_BUDGET } from '../../engine/sample-cache/memory-budget';
import { Hint, Note } from '../components/Note';
import { NumberField } from '../components/NumberField';
import { attempt, useTasks } from '../app';
import { refreshDevice, useMemoryBudget } from './device';

const GB = 1e9;

/** Shows the adapter and edits the memory budget. */
export function DeviceMenu() {
  const device = useTasks((tasks) => tasks.device);
  const budgetBytes = useMemoryBudget((state) => state.budgetBytes);
  if (device.status !== 'ready') return null;
  const { name, isSoftware } = device.adapter;
  const defaultGigabytes = getDefaultBudget(device.adapter) / GB;
  return (
    <Popover
      width={300}
      position="bottom-end"
      shadow="md"
      trapFocus
      returnFocus
      onOpen={() => attempt('The GPU did not respond', refreshDevice)}
    >
      <Popover.Target>
        <Button
          variant="subtle"
          color="gray"
          c={isSoftware ? 'yellow.4' : 'dark.1'}
          maw={240}
          leftSection={isSoftware ? <Cpu size={14} /> : <Gpu size={14} />}
        >
          GPU: {isSoftware ? 'software, slow' : name}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={12}>
        <Stack gap={10}>
          <Text fw={600}>{name}</Text>
          {isSoftware && (
            <Note level="warning">
              The browser found no GPU, so it uses a software adapter on the CPU. The results are
              the same, but runs take far longer.
            </Note>
          )}
          <NumberField
            label="Memory budget"
            unit="GB"
            min={Math.ceil((100 * MIN_MEMORY_BUDGET) / GB) / 100}
            max={1000}
            step={0.5}
            value={budgetBytes && budgetBytes / GB}
            blank={defaultGigabytes}
            placeholder={defaultGigabytes.toFixed(1)}
            onChange={(gigabytes) => useMemoryBudget.setState({ budgetBytes: gigabytes * GB })}
          />
          <Hint>
            {formatBytes(device.bytesInUse)} in use. Images stay on the GPU between runs as far as
            the budget allows. The rest is read again, with the same results.
          </Hint>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

import { Group, Kbd, Modal, Text, Title } from '@mantine/core';
import { useDisclosure, useWindowEvent } from '@mantine/hooks';
import { Keyboard } from 'lucide-react';
import { useEffect } from 'react';
import { bindKeys, dispatchKey, useKeyMap } from '../store/key-map';
import { IconButton } from '../components/IconButton';

const KEY_SIGNS: Readonly<Record<string, string>> = {
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
  Escape: 'Esc',
  ' ': 'Space',
};

const TYPING = 'input:not([type=checkbox], [type=radio]), textarea, select';
/** With Ctrl, these keys reach the key map even from a text field. */
const FIELD_COMMAND_KEYS = ['Enter', '.'];

/** Leaves a key to the control or dialog that holds the focus. */
function handleKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || !(event.target instanceof Element)) return;
  if (event.target.closest('[role=dialog], [role=menu]')) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.target.matches(TYPING) && !(isCommand && FIELD_COMMAND_KEYS.includes(event.key)))
    return;
  if (event.target.matches('[type=radio]') && event.key.startsWith('Arrow')) return;
  dispatchKey(event);
}

function ShortcutList() {
  const bindings = useKeyMap((keyMap) => keyMap.bindings);
  return (
    <div style={{ columns: 3, columnGap: 32 }}>
      {[...Map.groupBy(bindings, ({ group }) => group)].map(([group, entries]) => (
        <section key={group} aria-label={group} style={{ breakInside: 'avoid', paddingBottom: 14 }}>
          <Title order={3} fz="xs" c="dimmed" mb={4}>
            {group}
          </Title>
          {entries.map(({ keys, label }) => (
            <Group key={keys.join()} justify="space-between" wrap="nowrap" mih={26}>
              <Text size="xs">{label}</Text>
              <Group gap={3} justify="end">
                {keys.map((key) => (
                  <Kbd key={key} size="xs" ff="text" fw={500} style={{ whiteSpace: 'nowrap' }}>
                    {key.replace(/\w+$| /, (name) => KEY_SIGNS[name] ?? name)}
                  </Kbd>
                ))}
              </Group>
            </Group>
          ))}
        </section>
      ))}
    </div>
  );
}

/** Dispatches key events, and lists the shortcuts. */
export function Shortcuts() {
  const [isOpen, { open, close }] = useDisclosure();
  useWindowEvent('keydown', handleKey);
  useEffect(
    () => bindKeys({ keys: ['?'], label: 'This list', group: 'Layout', run: open }),
    [open],
  );
  return (
    <>
      <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={open} />
      <Modal opened={isOpen} onClose={close} title="Keyboard shortcuts" size={1120}>
        <ShortcutList />
      </Modal>
    </>
  );
}

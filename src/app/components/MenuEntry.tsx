import { Menu, Text } from '@mantine/core';
import { Hint } from './Note';

export interface MenuEntryProps {
  readonly label: string;
  /** A description, or the reason that it is disabled. */
  readonly hint: string;
  readonly disabled?: boolean;
  readonly onClick: () => void;
}

export function MenuEntry({ label, hint, ...item }: MenuEntryProps) {
  return (
    <Menu.Item {...item}>
      <Text>{label}</Text>
      <Hint>{hint}</Hint>
    </Menu.Item>
  );
}

import { ActionIcon, Tooltip, type ActionIconProps } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

type IconButtonProps = ActionIconProps &
  ComponentProps<'button'> & {
    readonly icon: LucideIcon;
    /** Its accessible name and its tooltip. */
    readonly label: string;
    /** Makes it a toggle. */
    readonly pressed?: boolean;
  };

export function IconButton({ icon: Icon, label, pressed, ...others }: IconButtonProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon
        size={26}
        aria-label={label}
        aria-pressed={pressed}
        {...(pressed && { variant: 'light', color: 'accent' })}
        {...(others.disabled && { bg: 'transparent', c: 'dark.4' })}
        {...others}
      >
        <Icon size={15} />
      </ActionIcon>
    </Tooltip>
  );
}

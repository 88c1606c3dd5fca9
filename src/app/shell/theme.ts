import { createTheme, type CSSVariablesResolver } from '@mantine/core';

const compact = { defaultProps: { size: 'xs' } };

/** Dark, neutral chrome with one accent, so that colour on the screen means data. */
export const theme = createTheme({
  primaryColor: 'accent',
  primaryShade: 4,
  autoContrast: true,
  luminanceThreshold: 0.25,
  defaultRadius: 'sm',
  cursorType: 'pointer',
  respectReducedMotion: true,
  fontFamily: 'Inter, system-ui, sans-serif',
  fontSizes: { xs: '12px', sm: '13px', md: '14px', lg: '16px', xl: '20px' },
  colors: {
    // prettier-ignore
    dark: ['#e4e7eb', '#c3c8cf', '#9ba3ad', '#8a929d', '#3a4048', '#2c3138', '#22262c', '#181b20', '#131519', '#0c0e11'],
    // prettier-ignore
    accent: ['#e3f6fc', '#c4ebf7', '#9fdef2', '#7bd1ec', '#5cc4e6', '#45b3d8', '#3399bd', '#277b99', '#1c5c73', '#123e4e'],
  },
  components: {
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    Badge: { defaultProps: { size: 'sm', variant: 'light', tt: 'none', fw: 500, radius: 'sm' } },
    Button: { defaultProps: { size: 'xs', variant: 'default', fw: 500 } },
    Checkbox: compact,
    Input: compact,
    InputWrapper: compact,
    Menu: { defaultProps: { shadow: 'md', withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { centered: true, closeButtonProps: { 'aria-label': 'Close' } } },
    // As a `header` it would count as a second banner landmark.
    ModalHeader: { defaultProps: { component: 'div' } },
    NativeSelect: compact,
    NumberInput: compact,
    Portal: { defaultProps: { target: '#pop-ups' } },
    Radio: compact,
    SegmentedControl: compact,
    Select: compact,
    Slider: { defaultProps: { size: 'xs', thumbSize: 12, label: null } },
    Switch: { defaultProps: { size: 'xs', withThumbIndicator: false } },
    Table: { defaultProps: { fz: 'xs', verticalSpacing: 3, horizontalSpacing: 6 } },
    Text: { defaultProps: { size: 'sm' } },
    Textarea: compact,
    TextInput: compact,
    Tooltip: {
      defaultProps: {
        multiline: true,
        maw: 280,
        fz: 'xs',
        color: 'dark.5',
        events: { hover: true, focus: true, touch: false },
      },
    },
  },
});

/** The default red is too dark to read on these panels. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {},
  dark: { '--mantine-color-error': 'var(--mantine-color-red-4)' },
});

import { Help } from 'commander';
import { PARAM_TABLE } from '../model/parameter-table';
import { DEFAULT_PARAMS } from '../model/parameters';
import type { Flag } from '../io/command-line/flags';
import { METADATA_FLAGS } from '../io/command-line/metadata-flags';
import { TERRAIN_FLAGS } from '../io/command-line/terrain-flags';
import { PARAM_FLAGS } from '../io/command-line/param-flags';
import { DEVICE_FLAGS, GROSS_FLAGS, INPUT_FLAGS, OUTPUT_FLAGS } from '../io/command-line/run-flags';
import { STACK_FLAGS } from '../io/command-line/stack-flags';
import { STEP_FLAGS } from '../io/command-line/step-flags';

function formatParamFlags(...groups: string[]): Flag<unknown>[] {
  return Object.values(PARAM_FLAGS)
    .filter(({ name }) => groups.includes(PARAM_TABLE[name].group))
    .map((flag) => {
      const { label } = PARAM_TABLE[flag.name];
      const subject = flag.axis ? `${label} in ${flag.axis}. ` : '';
      const help = flag.axis === 'range' ? '' : `${flag.help} `;
      return { ...flag, help: `${subject}${help}Default: ${flag.write(DEFAULT_PARAMS)}.` };
    });
}

function formatEntry({ spellings, placeholder = '', help }: Flag<unknown>): string {
  const description = `\n${new Help().boxWrap(help, 88)}`.replaceAll('\n', '\n      ');
  return `  ${spellings.join(', ')} ${placeholder}`.trimEnd() + description;
}

export function formatStackHelp(): string {
  return [
    'Usage: driftscope stack IMAGE... --op DIR/ [flags]',
    'Correlates a network of pairs on one grid, and inverts it to a displacement time series.',
    Object.values(STACK_FLAGS).map(formatEntry).join('\n'),
    'It also takes the flags of "driftscope run --help" that do not name one pair.',
  ].join('\n\n');
}

export function formatRunHelp(): string {
  const sections: Record<string, Flag<unknown>[]> = {
    Input: Object.values(INPUT_FLAGS),
    'Metadata (where the files lack it)': Object.values(METADATA_FLAGS),
    'Terrain and orbits': Object.values(TERRAIN_FLAGS),
    Output: Object.values(OUTPUT_FLAGS),
    Matching: formatParamFlags('main', 'quality'),
    Region: formatParamFlags('region'),
    'Gross offset': [...formatParamFlags('gross'), ...Object.values(GROSS_FLAGS)],
    'Checks and corrections': Object.values(STEP_FLAGS),
    'Method adaptive': formatParamFlags('adaptive'),
    'Method ampcor (a value other than the default selects it)': formatParamFlags('ampcor'),
    'Device (automatic unless given)': Object.values(DEVICE_FLAGS),
  };
  return [
    'Usage: driftscope run -r REFERENCE -s SECONDARY [flags]',
    'Correlates two images. It takes every flag of PyCuAmpcor’s dense_offsets and ISCE’s cuDenseOffsets.py.',
    ...Object.entries(sections).map(
      ([title, flags]) => `${title}:\n${flags.map(formatEntry).join('\n')}`,
    ),
    'Exit codes: 0 done, 2 bad input or parameters, 1 anything else.',
  ].join('\n\n');
}

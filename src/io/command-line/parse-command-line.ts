import { split } from 'shlex';
import { InputError } from '../../core/errors';
import type { Params } from '../../model/parameter-table';
import { DEFAULT_PARAMS } from '../../model/parameters';
import { pickOverrides, type MetadataOverrides } from '../../geometry/metadata-overrides';
import { applyParamFlags } from './param-flags';
import { GROSS_FLAGS, INPUT_FLAGS, readRunFlags, parseGrossFlags } from './run-flags';
import { STEP_FLAGS } from './step-flags';
import { parseTerrainFlags, TERRAIN_FLAGS } from './terrain-flags';
import type { TerrainChoice } from '../../model/terrain';
import type { GrossSource } from '../../model/gross-source';

const MAX_COMMAND_CHARACTERS = 20_000;

const EXECUTABLE_PATTERN = /(^|[/\\])(cuDenseOffsets(\.py)?|driftscope(\.cjs)?)$/i;
const PYCUAMPCOR_PATTERN = /(^|[/\\]|pycuampcor\.)dense_offsets(\.py)?$/;

/** `dense_offsets` is also a common value of a flag, such as `--op`. */
function isExecutable(token: string, index: number, tokens: readonly string[]): boolean {
  const isValue = /^(--[\w-]+|-[rs])$/.test(tokens[index - 1] ?? '');
  return EXECUTABLE_PATTERN.test(token) || (PYCUAMPCOR_PATTERN.test(token) && !isValue);
}

/** A redirection, pipe, list or comment: the arguments end here. */
const SHELL_SYNTAX = /^(\d*[<>]|[|&;#])/;

const FILE_FLAGS = {
  paramsFile: INPUT_FLAGS.paramsFile,
  points: INPUT_FLAGS.points,
  mask: INPUT_FLAGS.mask,
  stable: INPUT_FLAGS.stable,
  dem: TERRAIN_FLAGS.dem,
  orbit: TERRAIN_FLAGS.orbit,
  grossFile: GROSS_FLAGS.grossFile,
  grossPoints: GROSS_FLAGS.grossPoints,
  grossResult: GROSS_FLAGS.grossResult,
};

export interface PastedCommand {
  /** Every parameter: those that the line leaves out have their defaults. */
  readonly params: Params;
  /** Undefined if the line leaves the gross offset to `resolveRunConfig`. */
  readonly gross?: GrossSource;
  /** Set for `--dem-height`. */
  readonly terrain?: TerrainChoice;
  readonly metadata: MetadataOverrides;
  /** What was inferred, and the files that the web app cannot open. */
  readonly notes: readonly string[];
}

/** Undoes what web pages, word processors and Windows do to a command. */
function restoreTypedText(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/[^\S\n]/g, ' ')
    .replace(/^ *#.*$/gm, '')
    .replace(/[\\^`] *(\n|$)/g, ' ')
    .replace(/(?<= |^)[–—](?=[a-z]{2})/gm, '--')
    .replace(/[–—−]/g, '-')
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/;\s*$/, '');
}

function splitArguments(text: string): string[] {
  let tokens: string[];
  try {
    tokens = split(restoreTypedText(text));
  } catch (cause) {
    throw new InputError('The command has a quote that is never closed. Paste all of it.', {
      cause,
    });
  }
  const afterExecutable = tokens.slice(tokens.findIndex(isExecutable) + 1);
  const rest = afterExecutable.slice(afterExecutable[0] === 'run' ? 1 : 0);
  const end = rest.findIndex((token) => SHELL_SYNTAX.test(token));
  return end < 0 ? rest : rest.slice(0, end);
}

/** Reads a `dense_offsets`, `cuDenseOffsets.py` or `driftscope run` line, or just its flags, as a shell would. */
export function parseCommandLine(text: string): PastedCommand {
  if (text.length > MAX_COMMAND_CHARACTERS) {
    throw new InputError(
      `The command is over the limit of ${MAX_COMMAND_CHARACTERS} characters. Paste one command.`,
    );
  }
  const tokens = splitArguments(text);
  if (!tokens[0]?.startsWith('-')) {
    throw new InputError(
      'This is not a dense_offsets, cuDenseOffsets.py or driftscope run line. Expected flags, such as --ww 64 --wh 64.',
    );
  }
  const flags = readRunFlags(tokens);
  const { params, notes } = applyParamFlags(flags);
  if (params.method === DEFAULT_PARAMS.method && /cuDenseOffsets|pycuampcor/i.test(text)) {
    notes.push(`The method is ${params.method}. Choose ampcor for ISCE’s own numbers.`);
  }
  for (const [key, { spellings }] of Object.entries(FILE_FLAGS)) {
    const [path]: unknown[] = [Reflect.get(flags, key)].flat();
    if (typeof path === 'string') {
      notes.push(
        `The web app cannot open ${path} (${spellings[0]}) by its path. Load that file yourself.`,
      );
    }
  }
  for (const [key, { spellings }] of Object.entries(STEP_FLAGS)) {
    if (key in flags)
      notes.push(`${spellings[0]} was not applied. Set it in the tab Quality after the run.`);
  }
  return {
    params,
    gross: parseGrossFlags(flags),
    terrain: flags.demHeight === undefined ? undefined : parseTerrainFlags(flags),
    metadata: pickOverrides(flags),
    notes,
  };
}

import { InputError } from '../../core/errors';
import {
  DEFAULT_NETWORK,
  formatNetworkRule,
  parseNetworkRule,
  type NetworkRule,
} from '../../model/stack';
import { createIntegerFlag, createNameFlag, readFlags, type Flag } from './flags';
import { PARAM_FLAGS } from './param-flags';
import { RUN_FLAGS, type RunFlags } from './run-flags';

const network: Flag<NetworkRule> = {
  spellings: ['--network'],
  placeholder: 'sequential:N|days:N|single',
  help: `Pairs each date with the next N, with those within N days, or with the first. Default: ${formatNetworkRule(DEFAULT_NETWORK)}.`,
  read: parseNetworkRule,
};

export const STACK_FLAGS = {
  network,
  outputPrefix: createNameFlag(
    RUN_FLAGS.outputPrefix.spellings,
    'DIR',
    'The output directory for the pairs and the time series. Default: the working directory.',
  ),
  points: createNameFlag(
    ['--points'],
    'CSV',
    'Writes the series of these points to timeseries.csv.',
  ),
  task: createIntegerFlag(
    ['--task'],
    0,
    1_000_000,
    'Runs one part of the pairs, counted from 0. A last call without --task computes the time series.',
  ),
  taskCount: createIntegerFlag(
    ['--tasks'],
    1,
    1_000_000,
    'The number of parts. Default: one for each pair.',
  ),
};

const NAMED_AS_ARGUMENTS = 'Name the images as arguments.';
const DATE_IN_NAME = 'Put YYYYMMDD or YYYYMMDDThhmmss in the file names.';
const CLOSURE_CHECKS = 'The closure of the network checks each pair.';

/** The flags of `run` that a stack refuses, each with its remedy. */
const PAIR_FLAGS = {
  reference: NAMED_AS_ARGUMENTS,
  secondary: NAMED_AS_ARGUMENTS,
  pairs: 'Choose the pairs with --network.',
  referenceDataset: 'Use --dataset.',
  secondaryDataset: 'Use --dataset.',
  referenceDate: DATE_IN_NAME,
  secondaryDate: DATE_IN_NAME,
  format: 'Pairs are written as ISCE files, and the time series as GeoTIFF and NetCDF.',
  resample: 'Resample each date with "driftscope run".',
  backwardCheck: CLOSURE_CHECKS,
  maxDisagreement: CLOSURE_CHECKS,
};

export type StackFlags = RunFlags & { readonly network?: NetworkRule; readonly taskCount?: number };

export function readStackFlags(args: readonly string[]): { flags: StackFlags; paths: string[] } {
  const paths: string[] = [];
  const flags: StackFlags = readFlags(
    args,
    { ...RUN_FLAGS, ...PARAM_FLAGS, ...STACK_FLAGS },
    paths,
  );
  for (const [key, remedy] of Object.entries(PAIR_FLAGS)) {
    const [spelling] = RUN_FLAGS[key as keyof typeof PAIR_FLAGS].spellings;
    if (key in flags) throw new InputError(`${spelling} does not apply to a stack. ${remedy}`);
  }
  if (paths.length === 0)
    throw new InputError('Name the images first: driftscope stack IMAGE... --op DIR/.');
  if (flags.taskCount && flags.task === undefined)
    throw new InputError('--tasks divides the pairs for --task. Add that, or leave out --tasks.');
  return { flags, paths };
}

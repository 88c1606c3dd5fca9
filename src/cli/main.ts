import { setImmediate } from 'node:timers/promises';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { version } from '../../package.json';
import { InputError, getErrorMessage } from '../core/errors';
import { installStopHandlers } from '../node/stop-signals';
import { hasCode, describeSystemError } from '../node/system-error';
import type { DecomposeOptions } from './decompose';
import { EXIT_CODES } from './exit-codes';
import type { InfoOptions } from './info';

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('Expected a whole number from 0 to 65535.');
}

function collectOption(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

// A log that cannot be written must not end a run, and there is nowhere to report it.
process.stderr.on('error', () => {});
let hasStdoutFailed = false;
process.stdout.on('error', (error) => {
  // A reader that closes the pipe early, as `head` does, is not a failure.
  if (hasCode(error, 'EPIPE') || hasStdoutFailed) return;
  hasStdoutFailed = true;
  console.error(`driftscope: Standard output could not be written: ${describeSystemError(error)}.`);
  process.once('exit', () => (process.exitCode ||= EXIT_CODES.failure));
});
installStopHandlers();

// Each command is imported when it is called, to keep the start-up short.
const program = new Command('driftscope')
  .description(
    'InSAR offsets on WebGPU. With no command, serves the web app and opens it in Chrome.',
  )
  .version(version)
  .exitOverride()
  .enablePositionalOptions()
  .option('--port <number>', 'the port on 127.0.0.1; 0 is any free one (default: 4646)', parsePort)
  .option('--no-open', 'only print the address')
  .allowExcessArguments()
  .action(async (options: { port?: number; open: boolean }, { args }: Command) => {
    if (args.length > 0) {
      throw new InputError(
        `"${args[0]}" is not a command. Expected run, stack, decompose, info or devices.`,
      );
    }
    await (await import('./serve')).serve(options);
  })
  .showHelpAfterError('"driftscope --help" lists the commands.');

program
  .command('run')
  .description('correlate two images, with the flags of cuDenseOffsets.py ("run --help")')
  .argument('[flags...]')
  .allowUnknownOption()
  .helpOption(false)
  .action(async (args: string[]) => {
    if (args.includes('--help') || args.includes('-h'))
      console.log((await import('./run-help')).formatRunHelp());
    else process.exitCode = await (await import('./run')).runCommand(args);
  });

program
  .command('stack')
  .description('measure a displacement time series from many dates ("stack --help")')
  .argument('[images and flags...]')
  .allowUnknownOption()
  .helpOption(false)
  .action(async (args: string[]) => {
    if (args.includes('--help') || args.includes('-h'))
      console.log((await import('./run-help')).formatStackHelp());
    else process.exitCode = await (await import('./stack')).stackCommand(args);
  });

program
  .command('decompose')
  .description('solve east, north and up from geocoded results of two or more tracks')
  .argument('<file...>', 'GeoTIFF files of "run --geocode" or "stack"')
  .option('--op <name>', 'writes NAME.tif', 'decomposed')
  .option('--redo', 'overwrite an existing output')
  .action(async (paths: string[], options: DecomposeOptions) => {
    await (await import('./decompose')).decomposeCommand(paths, options);
  });

program
  .command('info')
  .description('print what is known of an image, and the rasters of a product, as JSON')
  .argument('<file>', 'a raster, a sidecar, or a product’s directory or zip')
  .option('--dataset <name>', 'one of the listed rasters (default: the first image)')
  .option('--pixel <row,col>', 'print this sample too; may be repeated', collectOption)
  .option('--dem <file...>', 'locate each --pixel on this DEM')
  .option('--dem-height <metres>', 'locate each --pixel at this height')
  .option('--dem-datum <ellipsoid|geoid>', 'the vertical datum of the heights')
  .option('--orbit <path...>', 'Sentinel-1 .EOF files, or their directory')
  .allowExcessArguments(false)
  .action(async (path: string, options: InfoOptions) => {
    await (await import('./info')).printInfo(path, options);
  });

program
  .command('devices')
  .description('list the adapters that --gpuid chooses among')
  .allowExcessArguments(false)
  .action(async () => (await import('./info')).printDevices());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.invalidInput;
  } else {
    console.error(`driftscope: ${getErrorMessage(error)}`);
    process.exitCode = error instanceof InputError ? EXIT_CODES.invalidInput : EXIT_CODES.failure;
  }
}

// A pending signal does not keep the event loop alive, and is delivered only in its poll phase.
await setImmediate();
await setImmediate();

// Node would first unload the graphics driver, which takes as long as a small run. The server keeps running.
if (program.args.length > 0) {
  for (const stream of [process.stdout, process.stderr])
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write('', resolve));
  process.exit();
}

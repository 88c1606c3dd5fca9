import type { Engine } from '../engine/engine';
import { readRunFlags, type RunFlags } from '../io/command-line/run-flags';
import { createNodeEngine, isSwiftShader } from '../node/gpu';
import { LAVAPIPE_INSTALL_HINT } from '../node/software-drivers';
import { resolveOutputLocation } from '../node/write-outputs';
import { EXIT_CODES } from './exit-codes';
import { createQuietWebGpu } from './mute-stderr';
import { openPair } from './open-pair';
import { processPair, type RunContext } from './run-pair';
import { setUpRun, type Log, type RunSetup } from './run-setup';
import { runPairList } from './run-pair-list';
import { throttlePolling } from './throttle-polling';

export interface RunCommandOptions {
  /** An open engine to use and leave open. Otherwise one is opened after the input is validated. */
  readonly engine?: Engine;
  /** Suppresses the log and the progress on standard error. */
  readonly isQuiet?: boolean;
}

async function openEngine(flags: RunFlags): Promise<Engine> {
  const { adapter = -1, useCpu, threadCount, memoryGigabytes } = flags;
  const engine = await createNodeEngine(
    {
      adapterIndex: adapter < 0 ? undefined : adapter,
      useCpu,
      threadCount,
      memoryBudgetBytes: memoryGigabytes && Math.round(memoryGigabytes * 1e9),
    },
    createQuietWebGpu,
  );
  if (engine.adapter.isSoftware) throttlePolling();
  return engine;
}

function logAdapter({ adapter: { name, isSoftware } }: Engine, flags: RunFlags, log: Log): void {
  const driver = isSwiftShader(name) ? 'SwiftShader' : /llvmpipe/i.test(name) ? 'lavapipe' : name;
  log(`Adapter: ${isSoftware ? `${driver} (software, on the CPU)` : name}`);
  const isFastest = flags.useCpu || (flags.adapter ?? 0) <= 0;
  if (driver === 'SwiftShader' && isFastest && process.platform === 'linux')
    log(`Mesa's lavapipe is faster. ${LAVAPIPE_INSTALL_HINT}`);
}

/** Calls `action` with the log, and with a way to give its setup an engine that opens on first use. */
export async function withRunContext(
  flags: RunFlags,
  { engine, isQuiet }: RunCommandOptions,
  action: (log: Log, createContext: (setup: RunSetup) => RunContext) => Promise<number>,
): Promise<number> {
  const log: Log = isQuiet ? () => {} : (line) => console.error(line);
  let enginePromise: Promise<Engine> | undefined;
  const getEngine = async () =>
    engine ??
    (enginePromise ??= openEngine(flags).then((opened) => {
      logAdapter(opened, flags, log);
      return opened;
    }));
  try {
    return await action(log, (setup) => ({ ...setup, log, isQuiet, getEngine }));
  } finally {
    (await enginePromise?.catch(() => undefined))?.destroy();
  }
}

/** `driftscope run`, from its flags to its written outputs. Returns the exit code, or throws. */
export async function runCommand(
  args: readonly string[],
  options: RunCommandOptions = {},
): Promise<number> {
  const flags = readRunFlags(args);
  return withRunContext(flags, options, async (log, createContext) => {
    const context = createContext(await setUpRun(flags, log));
    const { pairs, reference = '', secondary = '' } = flags;
    if (pairs) return runPairList(context, pairs);
    await processPair(
      context,
      await openPair({ reference, secondary }, flags, context.settings),
      resolveOutputLocation(flags),
    );
    return EXIT_CODES.success;
  });
}

import { hash, randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '../core/errors';
import { registerCleanup } from './stop-signals';
import { hasCode, describeSystemError } from './system-error';

const HEARTBEAT_INTERVAL_MS = 10_000;
const LOCK_EXPIRY_MS = 120_000;
/** Long enough for one of two processes that start together to acquire the lock. */
const DEFAULT_TIMEOUT_MS = 1000;
const MAX_RETRY_DELAY_MS = 200;

export interface OutputLock extends Disposable {
  /** Throws if the lock expired, as in a suspended job, and another run removed it. */
  readonly assertHeld: () => void;
}

const hashText = (text: string) => hash('sha256', text).slice(0, 12);

const getLockPrefix = (name: string) => `.driftscope-lock-${hashText(name)}-`;

/** Whether a lock file exists for `name`, live or stale. */
export function isOutputLocked(directory: string, name: string): boolean {
  if (!existsSync(directory) || !statSync(directory).isDirectory()) return false;
  return readdirSync(directory).some((entry) => entry.startsWith(getLockPrefix(name)));
}

/** Equal for two processes only if a PID means the same to both. Containers can share a host name. */
function getPidScope(): string {
  try {
    const bootId = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8');
    return hashText(hostname() + bootId + readlinkSync('/proc/self/ns/pid'));
  } catch {
    return hashText(hostname());
  }
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}

/** Removes the stale locks of `prefix`, and describes the owner of a live one besides `ownName`. */
function findOtherOwner(directory: string, prefix: string, ownName: string): string | undefined {
  // Both times come from the file system's clock, so clock skew between hosts has no effect.
  const nowMs = statSync(join(directory, ownName)).mtimeMs;
  for (const name of readdirSync(directory)) {
    if (!name.startsWith(prefix) || name === ownName) continue;
    const path = join(directory, name);
    const [scope, pid] = name.slice(prefix.length).split('-');
    try {
      // Opening the file also refreshes the attributes that an NFS client has cached.
      const host = readFileSync(path, 'utf8');
      const hasExited = scope === getPidScope() && !isProcessRunning(Number(pid));
      if (!hasExited && nowMs - statSync(path).mtimeMs < LOCK_EXPIRY_MS)
        return `process ${pid} on ${host}`;
      rmSync(path, { force: true });
    } catch (error) {
      if (!hasCode(error, 'ENOENT') && !hasCode(error, 'ESTALE')) throw error;
    }
  }
  return undefined;
}

function holdLock(lockPath: string, outputPath: string): OutputLock {
  const heartbeat = setInterval(() => {
    try {
      writeFileSync(lockPath, hostname(), { flag: 'r+' });
    } catch {
      // `assertHeld` reports a lost lock.
    }
  }, HEARTBEAT_INTERVAL_MS).unref();
  return {
    ...registerCleanup(() => {
      clearInterval(heartbeat);
      rmSync(lockPath, { force: true });
    }),
    assertHeld() {
      if (existsSync(lockPath)) return;
      throw new InputError(
        `The lock on ${outputPath} expired or was removed, so another run may be writing it. Nothing was written; run again.`,
      );
    },
  };
}

/**
 * Excludes other runs from the output `name`, across hosts too. `flock` is often disabled on
 * cluster file systems, so each contender creates a uniquely named file and then lists the others:
 * of two contenders at least one sees the other. Unique names make removing a stale lock race-free.
 */
export async function acquireOutputLock(
  directory: string,
  name: string,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<OutputLock> {
  const outputPath = join(directory, name);
  const prefix = getLockPrefix(name);
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const ownName = `${prefix}${getPidScope()}-${process.pid}-${randomUUID()}`;
    const lockPath = join(directory, ownName);
    let owner: string | undefined;
    try {
      mkdirSync(directory, { recursive: true });
      writeFileSync(lockPath, hostname(), { flag: 'wx' });
      owner = findOtherOwner(directory, prefix, ownName);
    } catch (cause) {
      rmSync(lockPath, { force: true });
      throw new Error(`${outputPath} could not be locked: ${describeSystemError(cause)}.`, {
        cause,
      });
    }
    if (!owner) return holdLock(lockPath, outputPath);
    rmSync(lockPath, { force: true });
    if (performance.now() >= deadline) {
      throw new InputError(
        `Another run (${owner}) is writing ${outputPath}. Wait for it, or choose another --op. ` +
          `If it was killed, its lock expires within ${LOCK_EXPIRY_MS / 1000} s.`,
      );
    }
    await setTimeout(Math.random() * MAX_RETRY_DELAY_MS);
  }
}

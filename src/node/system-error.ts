import { getSystemErrorMap } from 'node:util';
import { getErrorMessage } from '../core/errors';

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

/** "no space left on device", without the call and the path that Node adds to it. */
export function describeSystemError(error: unknown): string {
  const errno = error instanceof Error && 'errno' in error ? Number(error.errno) : 0;
  return getSystemErrorMap().get(errno)?.[1] ?? getErrorMessage(error);
}

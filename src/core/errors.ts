/** A file or parameter that the user can mend. The message names it, the cause and the cure. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The GPU is missing, was lost for good, or refused the work. */
export class GpuError extends Error {
  override readonly name = 'GpuError';
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Cancelling is not failing. */
export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}

import { InputError } from '../core/errors';
import { formatCount } from '../core/format';

/** Why a file gave no image. The message names the file, the cause and the remedy. */
export interface FileIssue {
  readonly path: string;
  /** A `no-header` file can be opened with `describeHeaderlessDataset`. */
  readonly kind: 'no-header' | 'missing-files' | 'unsupported' | 'invalid';
  readonly message: string;
}

/** An `InputError` that says which kind of problem it is. */
export class FileError extends InputError {
  readonly kind: FileIssue['kind'];

  constructor(kind: FileIssue['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

export class MissingFilesError extends FileError {
  readonly missing: readonly string[];

  constructor(neededBy: string, missing: readonly string[]) {
    const [which, them] = missing.length === 1 ? ['which is', 'it'] : ['which are', 'them'];
    super(
      'missing-files',
      `${neededBy} needs ${missing.join(', ')}, ${which} missing. Add ${them}, or open the whole directory.`,
    );
    this.missing = missing;
  }
}

export function createUnsupportedError(name: string, reason: string, remedy: string): FileError {
  return new FileError('unsupported', `${name} ${reason}, which Driftscope cannot read. ${remedy}`);
}

/** For a file that may be valid but exceeds one of `READER_LIMITS`. `unit` is a plural noun. */
export function createLimitError(
  name: string,
  unit: string,
  { count, limit }: { readonly count?: number; readonly limit: number },
  remedy: string,
): FileError {
  const found = count === undefined ? 'too many' : formatCount(count);
  return new FileError(
    'unsupported',
    `${name} has ${found} ${unit}: Driftscope's limit is ${formatCount(limit)}. ${remedy}`,
  );
}

export function createFileChangedError(name: string, cause?: unknown): InputError {
  return new InputError(
    `${name} was changed, moved or deleted after it was opened. Open it again.`,
    {
      cause,
    },
  );
}

export function createCorruptFileError(name: string, reason: string, cause?: unknown): InputError {
  return new InputError(`${name} is damaged: ${reason}. Copy or download it again.`, { cause });
}

import { InputError } from '../../core/errors';
import type { Flags } from '../../model/parameter-table';

export interface Flag<Value> {
  readonly spellings: Flags;
  /** What the help shows for the value. A flag without one takes no value. */
  readonly placeholder?: string;
  readonly help: string;
  /** Set for a flag that takes the arguments up to the next flag, each after `VALUE_SEPARATOR`. */
  readonly isList?: boolean;
  /** Throws an `InputError` that names `spelling` if the text is not allowed. */
  read(text: string, spelling: string): Value;
}

export type FlagValues<Table> = {
  readonly [Key in keyof Table]?: Table[Key] extends Flag<infer Value> ? Value : never;
};

/** No argument of a command line can hold it. */
const VALUE_SEPARATOR = '\0';

/** `Number` alone reads an empty text, which an unset shell variable leaves, as 0. */
export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export function rejectFlag(spelling: string, expected: string, text: string): never {
  throw new InputError(`${spelling} must be ${expected}, not ${JSON.stringify(text)}.`);
}

export function createSwitchFlag(spellings: Flags, help: string): Flag<true> {
  return { spellings, help, read: () => true };
}

export function createTextFlag(spellings: Flags, placeholder: string, help: string): Flag<string> {
  return { spellings, placeholder, help, read: (text) => text };
}

/** An empty name is what an unset shell variable leaves, and must not count as an absent flag. */
export function createNameFlag(spellings: Flags, placeholder: string, help: string): Flag<string> {
  const read = (text: string, spelling: string) => text || rejectFlag(spelling, 'a name', text);
  return { spellings, placeholder, help, read };
}

/** A flag with `count.min` to `count.max` values. */
export function createListFlag<Value>(
  spellings: Flags,
  placeholder: string,
  help: string,
  count: { readonly min: number; readonly max: number },
  readValues: (texts: string[], spelling: string) => Value,
): Flag<Value> {
  const read = (text: string, spelling: string) => {
    const texts = text.split(VALUE_SEPARATOR).slice(1);
    return texts.length >= count.min && texts.length <= count.max && texts.every(Boolean)
      ? readValues(texts, spelling)
      : rejectFlag(spelling, `followed by ${placeholder}`, texts.join(' '));
  };
  return { spellings, placeholder, help, isList: true, read };
}

export function createIntegerFlag(
  spellings: Flags,
  min: number,
  max: number,
  help: string,
): Flag<number> {
  const read = (text: string, spelling: string) =>
    /^[+-]?\d+$/.test(text) && Number(text) >= min && Number(text) <= max
      ? Number(text)
      : rejectFlag(spelling, `a whole number from ${min} to ${max}`, text);
  return { spellings, placeholder: 'N', help, read };
}

export function createDecimalFlag(
  spellings: Flags,
  min: number,
  max: number,
  help: string,
): Flag<number> {
  const read = (text: string, spelling: string) =>
    DECIMAL.test(text) && Number(text) >= min && Number(text) <= max
      ? Number(text)
      : rejectFlag(spelling, `a number from ${min} to ${max}`, text);
  return { spellings, placeholder: 'X', help, read };
}

/** With `isNumbered`, a choice's index stands for it too, as in ISCE. */
export function createChoiceFlag<const Choice extends string>(
  spellings: Flags,
  choices: readonly Choice[],
  isNumbered: boolean,
  help: string,
): Flag<Choice> {
  const labels = choices.map((choice, code) => (isNumbered ? `${code} (${choice})` : choice));
  const read = (text: string, spelling: string) =>
    choices.find(
      (choice, code) => choice === text.toLowerCase() || (isNumbered && text === String(code)),
    ) ?? rejectFlag(spelling, `one of ${labels.join(', ')}`, text);
  return isNumbered
    ? { spellings, placeholder: 'N', help: `${help} ${labels.join(', ')}.`, read }
    : { spellings, placeholder: choices.join('|'), help, read };
}

function isFlag(argument: string): boolean {
  return /^--?[a-z]/i.test(argument);
}

/** As in Python's argparse. `--ref` means `--reference`, although `--reference-date` extends that. */
function findAbbreviatedKey(prefix: string, keys: ReadonlyMap<string, string>): string | undefined {
  const [first, ...others] = [...keys.keys()].filter((name) => name.startsWith(prefix)).sort();
  const key = keys.get(first);
  const isUnique = others.every((name) => name.startsWith(first) || keys.get(name) === key);
  return prefix.startsWith('--') && isUnique ? key : undefined;
}

/**
 * Reads `--flag value` and `--flag=value`; of a repeated flag the last counts. Node's `parseArgs`
 * and commander cannot serve: the web app reads pasted lines too, and ISCE's flags have three spellings.
 */
export function readFlags<Table extends Record<string, Flag<unknown>>>(
  args: readonly string[],
  table: Table,
  /** Receives the arguments that belong to no flag. Without it they are an error. */
  positionals?: string[],
): FlagValues<Table> {
  const keys = new Map(
    Object.entries(table).flatMap(([key, flag]) => flag.spellings.map((name) => [name, key])),
  );
  const values: Record<string, unknown> = {};
  for (let index = 0; index < args.length; index++) {
    const argument = args[index];
    if (positionals && argument && !isFlag(argument)) {
      positionals.push(argument);
      continue;
    }
    if (!isFlag(argument)) {
      throw new InputError(
        `${JSON.stringify(argument)} belongs to no flag. Each flag takes one value: quote a path that has spaces.`,
      );
    }
    const [spelling, ...attached] = argument.split('=');
    const key = keys.get(spelling) ?? findAbbreviatedKey(spelling, keys);
    if (key === undefined) throw new InputError(describeUnknownFlag(spelling, [...keys.keys()]));
    const flag = table[key];
    if (flag.placeholder === undefined) {
      if (attached.length > 0) throw new InputError(`${spelling} takes no value.`);
      values[key] = flag.read('', spelling);
      continue;
    }
    if (flag.isList) {
      const texts = attached.length > 0 ? [attached.join('=')] : [];
      while (index + 1 < args.length && !isFlag(args[index + 1])) texts.push(args[++index]);
      values[key] = flag.read(['', ...texts].join(VALUE_SEPARATOR), spelling);
      continue;
    }
    const text = attached.length > 0 ? attached.join('=') : args.at(++index);
    if (text === undefined || (attached.length === 0 && isFlag(text))) {
      throw new InputError(`${spelling} needs a value: ${spelling} ${flag.placeholder}.`);
    }
    values[key] = flag.read(text, spelling);
  }
  return values as FlagValues<Table>;
}

function describeUnknownFlag(spelling: string, known: readonly string[]): string {
  const stripDashes = (name: string) => name.replace(/^-+/, '').toLowerCase();
  const listWithPrefix = (length: number) =>
    known.filter((name) => stripDashes(name).startsWith(stripDashes(spelling).slice(0, length)));
  const similarNames = [12, 8, 4, 2, 1].map(listWithPrefix).find((names) => names.length > 0);
  const hint = similarNames ? ` Did you mean ${similarNames.join(' or ')}?` : '';
  return `${spelling} is not a flag.${hint} "driftscope run --help" lists them all.`;
}

interface Position {
  readonly latitude: number;
  readonly longitude: number;
}

/** A map of horizontal velocities that is known before the run. */
export interface Prior {
  /** The names of its files. */
  readonly files: readonly string[];
  /** Where the ground at `position` is after `days`. Undefined where the map has no value. */
  advance(this: void, position: Position, days: number): Promise<Position | undefined>;
}

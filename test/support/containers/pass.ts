// One satellite pass in closed form, which each mission's writer states in its own terms.

export const LIGHT_SPEED = 299_792_458;
const ORBIT_RADIUS = 7_000_000;
const ANGULAR_RATE = 1.08e-3;

export interface Pass {
  /** `YYYY-MM-DD`. Times are seconds of this day. */
  readonly day: string;
  readonly lookSide: 'left' | 'right';
  readonly firstLineSeconds: number;
  readonly lineInterval: number;
  readonly nearRange: number;
  readonly rangeSpacing: number;
}

export const PASS: Pass = {
  day: '2020-03-01',
  lookSide: 'right',
  firstLineSeconds: 36_000.25,
  lineInterval: 0.0005,
  nearRange: 780_000,
  rangeSpacing: LIGHT_SPEED / 2 / 1e8,
};

/** The satellite flies north along the prime meridian, and crosses the equator at the first line. */
export function getState(pass: Pass, seconds: number) {
  const angle = ANGULAR_RATE * (seconds - pass.firstLineSeconds);
  const [cos, sin] = [ORBIT_RADIUS * Math.cos(angle), ORBIT_RADIUS * Math.sin(angle)];
  return {
    seconds,
    position: [cos, 0, sin],
    velocity: [-sin * ANGULAR_RATE, 0, cos * ANGULAR_RATE],
  };
}

export const STATE_VECTOR_INTERVAL = 10;

export function listStates(pass: Pass) {
  const start = Math.floor(pass.firstLineSeconds) - 30;
  return Array.from({ length: 12 }, (_, index) =>
    getState(pass, start + STATE_VECTOR_INTERVAL * index),
  );
}

/** ISO 8601 with microseconds. */
export function formatTime({ day }: Pass, seconds: number): string {
  const whole = new Date(Date.parse(day) + 1000 * Math.floor(seconds)).toISOString().slice(0, 19);
  return `${whole}${(seconds % 1).toFixed(6).slice(1)}Z`;
}

/** The ground under `column` of the first line, which lies on the equator: a circle. */
export function computeEquatorTruth(pass: Pass, column: number) {
  const radius = 6_378_137;
  const range = pass.nearRange + column * pass.rangeSpacing;
  const angle = Math.acos(
    (ORBIT_RADIUS ** 2 + radius ** 2 - range ** 2) / (2 * ORBIT_RADIUS * radius),
  );
  return {
    longitude: ((pass.lookSide === 'right' ? 180 : -180) * angle) / Math.PI,
    incidenceDegrees: (180 / Math.PI) * Math.asin((ORBIT_RADIUS * Math.sin(angle)) / range),
    azimuthSpacing: radius * Math.cos(angle) * ANGULAR_RATE * pass.lineInterval,
  };
}

import { countQualityFlags, QUALITY_FLAG_NAMES } from '../../../../model/quality-flags';
import { POLYGON_ROLES, type PostprocessOptions } from '../../../../model/postprocess-options';
import { formatCount } from '../../../../core/format';
import type { RunRecord } from '../../../../model/run-record';
import { computeWeakThreshold } from '../../../../model/significance';
import { hasSignificance } from '../../../../postprocess/postprocess';
import type { Conversion } from '../../../../geometry/conversion';
import { computeUnitBasis } from '../../../../geometry/unit-basis';
import { UNITS } from '../../../../geometry/units';
import type { RasterInfo } from '../../../../model/raster';
import {
  describeDateTime,
  describeSize,
  describeGeometry,
  describeType,
} from '../../images/describe-image';
import { FILTERS } from '../../quality/filter-table';
import type { TableData } from '../../quality/tables';
import type { ProcessedRun } from '../../quality/postprocessing';
import { ROLE_STYLES } from '../../quality/mask-polygons';

export function createImageTable(caption: string, info: RasterInfo): TableData {
  return {
    caption,
    rows: [
      ['Name', info.name],
      ['Format', `${info.format}, ${describeType(info)}`],
      ['Size', describeSize(info)],
      ['Date', describeDateTime(info)],
      ['Spacing', describeGeometry(info)],
    ],
  };
}

/** The spacing, incidence and times from which the report's units are computed. */
export function createUnitBasisTable(scene: Parameters<typeof computeUnitBasis>[0]): TableData {
  const basis = computeUnitBasis(scene);
  const formatQuantity = (value: number | undefined, unit: string) =>
    value === undefined ? undefined : `${Number(value.toPrecision(6))}${unit}`;
  const rows = [
    [
      'Azimuth spacing',
      formatQuantity((basis.groundSpacingMetres ?? basis.spacingMetres)?.azimuth, ' m'),
    ],
    ['Slant range spacing', formatQuantity(basis.spacingMetres?.range, ' m')],
    ['Ground range spacing', formatQuantity(basis.groundSpacingMetres?.range, ' m')],
    [
      'Incidence',
      basis.windowGeometry
        ? `For each window, from the ${basis.windowGeometry}`
        : formatQuantity(basis.incidenceDegrees, '°'),
    ],
    ['Reference time', basis.referenceTime],
    ['Secondary time', basis.secondaryTime],
    ['Interval', formatQuantity(basis.intervalDays, ' days')],
    ['Assumption', basis.intervalAssumption],
    ['Withheld', basis.withheld],
  ];
  return {
    caption: 'Basis of the units',
    rows: rows.filter((row): row is string[] => row[1] !== undefined),
  };
}

/** Counts the final flags: `processed.counts` has each filled window under the filter that removed it too. */
export function createStatusTable({ processed: { flags } }: ProcessedRun): TableData {
  const counts = countQualityFlags(flags);
  const pending = QUALITY_FLAG_NAMES.reduce((rest, name) => rest - counts[name], flags.length);
  const rows = Object.entries({ ...counts, 'not processed': pending })
    .filter(([name, count]) => name === 'ok' || count > 0)
    .map(([name, count]) => [
      name,
      formatCount(count),
      `${((100 * count) / flags.length).toFixed(1)}%`,
    ]);
  return { caption: `Final status: ${formatCount(flags.length)} windows`, rows };
}

export function createStepsTable(
  steps: PostprocessOptions,
  record: RunRecord,
  conversion?: Conversion,
): TableData {
  const {
    minSignificance = computeWeakThreshold(record.params),
    regions = [],
    destripe,
    fit,
    smoothing,
    fillGaps,
  } = steps;
  const rows: (string[] | false | undefined | 0)[] = [
    hasSignificance(record) && ['Significance ≥', minSignificance.toFixed(2)],
    ...FILTERS.map(({ name, rule }) => steps[name] !== undefined && [rule, String(steps[name])]),
    ...POLYGON_ROLES.map((role) => {
      const count = regions.filter((region) => region.role === role).length;
      return count > 0 && [`${ROLE_STYLES[role].label} regions`, formatCount(count)];
    }),
    destripe !== undefined && ['Destriping', destripe === 'auto' ? 'auto' : `${destripe}°`],
    fit && [
      'Fit',
      `${fit.model}${fit.perRegion ? ' per region' : ''}, ${fit.subtract ? '' : 'not '}subtracted`,
    ],
    smoothing && ['Median smoothing', `${smoothing} × ${smoothing} cells`],
    fillGaps && ['Gaps filled up to', `${fillGaps} cells`],
    ['Unit', UNITS[conversion?.unit ?? 'px'].label],
    conversion?.zero && [
      'Reference offset',
      `${conversion.zero}: ${conversion.zeroPx.azimuth.toFixed(3)}, ${conversion.zeroPx.range.toFixed(3)} px`,
    ],
  ];
  return { caption: 'Steps, in order', rows: rows.filter((row) => Array.isArray(row)) };
}

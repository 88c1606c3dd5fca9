import type { ExportProduct } from '../io/writers/export-product';
import { computeMedian } from '../core/statistics';
import { describeStripes } from '../postprocess/destripe';
import { describeVerdict, formatMisregistration } from '../postprocess/surface-correction';

/** The summary file lists the fits of further regions. */
const MAX_LISTED_FITS = 8;

/** What the checks and corrections of a run found, a line for each. */
export function listFindings({ run, steps, processed, health = [] }: ExportProduct): string[] {
  const { disagreement } = run.results;
  const { stripes, fits = [], warnings = [] } = processed ?? {};
  const fitLines = fits.slice(0, MAX_LISTED_FITS).map((fit) => {
    const region =
      fit.region === undefined ? '' : ` to ${JSON.stringify(steps?.regions?.[fit.region].name)}`;
    return (
      `Fit${region}: at worst ${formatMisregistration(fit.azimuth)} px in azimuth and ` +
      `${formatMisregistration(fit.range)} px in range. ${describeVerdict(fit)}`
    );
  });
  return [
    ...warnings,
    ...(disagreement
      ? [
          `Forward and backward offsets disagree by a median of ${computeMedian(disagreement).toFixed(3)} px.`,
        ]
      : []),
    ...(stripes ? [describeStripes(stripes)] : []),
    ...fitLines,
    ...health.map(({ message }) => `Health: ${message}`),
  ];
}

import { Anchor, Table } from '@mantine/core';
import { hasOffset, QUALITY_FLAG_NAMES } from '../../../model/quality-flags';
import { AXES, mapAxes } from '../../../core/axes';
import { formatFixed } from '../../../core/format';
import { Status } from '../../../model/offset-field';
import { windowCentre } from '../../../model/window-grid';
import type { Conversion } from '../../../geometry/conversion';
import { revealOnMap } from '../../store/view';
import { Section } from '../../components/Section';
import { usePagination } from '../../components/use-pagination';
import { getPointNames } from '../../../model/run-config';
import { selectDisplayedFields } from '../quality/postprocessing';
import { useApp } from '../../app';

const ROWS_PER_PAGE = 10;

/** The displayed offsets of a list of points. */
export function PointsTable({ conversion }: { conversion: Conversion }) {
  const fields = useApp(selectDisplayedFields);
  const { start, end, control } = usePagination(fields?.flags.length ?? 0, ROWS_PER_PAGE);
  if (!fields) return null;
  const { layout } = fields.record;
  const rows = [...fields.flags.subarray(start, end)].map((flag, rowIndex) => {
    const index = start + rowIndex;
    const name = getPointNames(layout)?.[index] ?? String(index + 1);
    const offset = conversion.convertAt(
      index,
      mapAxes((axis) => fields[axis][index]),
    );
    return (
      <Table.Tr key={index}>
        <Table.Th scope="row" fw={400} style={{ overflowWrap: 'anywhere' }}>
          {flag === Status.outside ? (
            name
          ) : (
            <Anchor
              component="button"
              inherit
              ta="left"
              onClick={() => revealOnMap(windowCentre(layout, index))}
            >
              {name}
            </Anchor>
          )}
        </Table.Th>
        {AXES.map((axis) => (
          <Table.Td key={axis} ta="right">
            {formatFixed(hasOffset(flag) ? offset[axis] : NaN, 3)}
          </Table.Td>
        ))}
        <Table.Td>{QUALITY_FLAG_NAMES[flag] ?? '…'}</Table.Td>
      </Table.Tr>
    );
  });
  return (
    <Section title="Points">
      <Table
        aria-label="Offsets at the points"
        fz="xs"
        tabularNums
        horizontalSpacing={4}
        verticalSpacing={3}
      >
        <Table.Thead c="dimmed">
          <Table.Tr>
            <Table.Th fw={400}>Name</Table.Th>
            {AXES.map((axis) => (
              <Table.Th key={axis} ta="right" fw={400}>
                {conversion.labels[axis].replace(/ \w+$/, '')} ({conversion.symbol})
              </Table.Th>
            ))}
            <Table.Th fw={400}>Status</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>{rows}</Table.Tbody>
      </Table>
      {control}
    </Section>
  );
}

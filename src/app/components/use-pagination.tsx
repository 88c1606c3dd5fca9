import { Pagination } from '@mantine/core';
import { useState } from 'react';
import { clamp } from '../../core/math';

/** The rows of the current page, from `start` up to `end`, and the control that chooses it. */
export function usePagination(rowCount: number, rowsPerPage: number) {
  const [requestedPage, setPage] = useState(1);
  const pageCount = Math.ceil(rowCount / rowsPerPage);
  const page = clamp(requestedPage, 1, pageCount);
  const control = pageCount > 1 && (
    <Pagination size="xs" withControls={false} total={pageCount} value={page} onChange={setPage} />
  );
  return { start: (page - 1) * rowsPerPage, end: page * rowsPerPage, control };
}

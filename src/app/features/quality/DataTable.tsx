import type { TableData } from './tables';
import classes from './quality.module.css';

/** Plain markup, because the report shows the same tables without the app's styles. */
export function DataTable({ caption, headings, rows }: TableData) {
  return (
    <table className={classes.table}>
      <caption>{caption}</caption>
      {headings && (
        <thead>
          <tr>
            <td aria-hidden />
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
      )}
      <tbody>
        {rows.map(([name, ...cells], row) => (
          <tr key={row}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

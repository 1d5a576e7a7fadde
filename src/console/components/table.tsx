import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Query, withQuery } from '../api/client.js';
import type { Page } from '../api/types.js';
import { usePoll } from '../api/use-poll.js';
import { Empty, Loaded } from './states.js';

const PAGE_SIZE = 25;

export type Column<Row> = readonly [
  heading: string,
  cell: (row: Row) => ComponentChildren,
  kind?: 'number' | 'prose' | 'actions',
];

interface TableProps<Row> {
  label: string;
  columns: readonly (Column<Row> | false)[];
  /** Keeps focus and open details on their row as rows come and go. */
  keyOf: (row: Row) => string | number;
}

export function Table<Row>({ label, columns, keyOf, rows }: TableProps<Row> & { rows: Row[] }): JSX.Element {
  const shown = columns.filter((column) => column !== false);
  return (
    <div class="card table">
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(([heading, , kind]) => (
              <th key={heading} scope="col" class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {shown.map(([heading, cell, kind]) => (
                <td key={heading} class={kind} data-heading={heading}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface ListProps<Row> extends TableProps<Row> {
  path: string;
  query?: Query;
  empty: string;
}

/** A live table of one of the API's lists. Another query starts from the first page. */
export function List<Row>(props: ListProps<Row>): JSX.Element {
  return <Pages key={withQuery(props.path, props.query ?? {})} {...props} />;
}

function Pages<Row>({ path, query, empty, ...table }: ListProps<Row>): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const polled = usePoll<Page<Row>>(withQuery(path, { ...query, limit: PAGE_SIZE, after: cursors.at(-1) }));
  const next = polled.data?.next;
  const isFirst = cursors.length === 0;
  // Buttons are aria-disabled, since a disabled one would drop the keyboard's focus.
  return (
    <>
      <Loaded polled={polled}>
        {({ items }) =>
          items.length > 0 ? <Table {...table} rows={items} /> : <Empty>{isFirst ? empty : 'No more.'}</Empty>
        }
      </Loaded>
      {(next || !isFirst) && (
        <nav class="pager" aria-label={`Pages of ${table.label}`}>
          <button aria-disabled={isFirst} onClick={() => setCursors(cursors.slice(0, -1))}>
            Previous
          </button>
          <span class="quiet">Page {cursors.length + 1}</span>
          <button aria-disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}

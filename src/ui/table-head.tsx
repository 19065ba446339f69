import type { JSX } from 'preact';

export function TableHead({ columns, dir }: { columns: readonly string[]; dir?: 'auto' }): JSX.Element {
  return (
    <thead>
      <tr>
        {columns.map((name, index) => (
          <th key={index} scope="col" dir={dir}>
            {name}
          </th>
        ))}
      </tr>
    </thead>
  );
}

import type { JSX } from 'preact';

interface Props {
  id?: string;
  accept?: string;
  multiple?: boolean;
  folder?: boolean;
  /** For a label that is the whole control. Such an input forgets its files, so that they can be picked again. */
  hidden?: boolean;
  onPick(files: File[]): void;
}

export function FileInput({ folder, hidden, onPick, ...attributes }: Props): JSX.Element {
  return (
    <input
      {...attributes}
      type="file"
      class={hidden ? 'visually-hidden' : undefined}
      ref={(input) => void input?.toggleAttribute('webkitdirectory', folder === true)}
      onChange={({ currentTarget }) => {
        const files = [...(currentTarget.files ?? [])];
        if (hidden) currentTarget.value = '';
        onPick(files);
      }}
    />
  );
}

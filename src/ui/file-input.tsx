import type { JSX } from 'preact';

interface Props {
  id?: string;
  accept?: string;
  multiple?: boolean;
  /** Picks all the files in a folder. Each is named by its path, which starts with the folder's name. */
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
        // Safari drops `webkitRelativePath` from a file that is sent to a worker.
        onPick(folder ? files.map((file) => new File([file], file.webkitRelativePath || file.name)) : files);
      }}
    />
  );
}

import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import { FileInput } from '../file-input';

interface Props {
  label: string;
  multiple?: boolean;
  folder?: boolean;
  onPick(files: File[]): void;
}

export function FileField({ label, ...input }: Props): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <FileInput id={id} {...input} />
    </div>
  );
}

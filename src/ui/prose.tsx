import type { JSX } from 'preact';

/** Our own text, with what stands between backticks set as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split('`').map((part, i) => (i % 2 === 1 ? <code key={i}>{part}</code> : part))}</>;
}

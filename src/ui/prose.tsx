import type { ComponentChildren, JSX } from 'preact';

/** Our own text. What stands between backticks is code, and between double asterisks a term that is being defined. */
export function Prose({ text }: { text: string }): JSX.Element {
  const withTerms = (words: string): ComponentChildren =>
    words.split('**').map((part, i) => (i % 2 === 1 ? <dfn key={i}>{part}</dfn> : part));
  return <>{text.split('`').map((part, i) => (i % 2 === 1 ? <code key={i}>{part}</code> : withTerms(part)))}</>;
}

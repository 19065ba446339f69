import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

/** What it said about one text is not shown for another. */
export function CopyButton({ text }: { text: string }): JSX.Element {
  const [said, say] = useState({ text: '', words: '' });
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      say({ text, words: 'Copied.' });
    } catch {
      say({ text, words: 'This browser would not copy it. Select the text and copy it yourself.' });
    }
  };
  return (
    <div class="row">
      <button type="button" class="primary" onClick={copy}>
        Copy
      </button>
      <output class="hint">{said.text === text && said.words}</output>
    </div>
  );
}

import type { JSX, RefObject } from 'preact';

/** What a person has written: a whole turn as the model would write it or, in the `sql` job, a bare query. */
export interface Entry {
  text: string;
  isQuery: boolean;
}

interface Props {
  entry: Entry;
  /** Whether the job has queries. */
  queries: boolean;
  busy: boolean;
  field: RefObject<HTMLTextAreaElement | null>;
  onChange(entry: Entry): void;
  onSend(): void;
  /** Ends the episode, so that its last query is graded. */
  onFinish(): void;
}

export function TurnEditor({ entry, queries, busy, field, onChange, onSend, onFinish }: Props): JSX.Element {
  const { text, isQuery } = entry;
  const empty = text.trim() === '';
  const send = (event: Event): void => {
    event.preventDefault();
    if (!empty) onSend();
  };
  return (
    <form class="stack" onSubmit={send}>
      <label class="field">
        {isQuery ? 'Your query' : 'Your turn'}
        <textarea
          ref={field}
          rows={4}
          value={text}
          placeholder={isQuery ? 'SELECT …' : undefined}
          autocapitalize="off"
          spellcheck={false}
          onInput={(event) => onChange({ text: event.currentTarget.value, isQuery })}
          onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && send(event)}
        />
      </label>
      <div class="row">
        <button type="submit" aria-disabled={busy || empty}>
          {isQuery ? 'Run the query' : 'Send'}
        </button>
        <span class="hint">or Ctrl+Enter</span>
        {queries && (
          <button type="button" aria-disabled={busy} onClick={onFinish}>
            Finish and grade
          </button>
        )}
      </div>
      {queries && (
        <label class="choice hint">
          <input
            type="checkbox"
            checked={!isQuery}
            onChange={(event) => onChange({ text, isQuery: !event.currentTarget.checked })}
          />
          Write the whole turn, as the model does
        </label>
      )}
    </form>
  );
}

import type { ComponentChildren, JSX } from 'preact';

export function Notice({ kind, children }: { kind: 'error' | 'warning'; children: ComponentChildren }): JSX.Element {
  return (
    <p class={`notice ${kind}`} role={kind === 'error' ? 'alert' : 'note'}>
      {children}
    </p>
  );
}

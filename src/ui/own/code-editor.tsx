/** A CodeMirror editor for JavaScript and TypeScript. Tab is not bound, so that it still moves the focus on. */
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** The colours are the page's own variables, which follow its theme. */
const EXTENSIONS = [
  lineNumbers(),
  history(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  // Left to itself, Chromium gives text typed over a coloured selection an inline style, which the page's policy forbids.
  EditorView.domEventHandlers({
    beforeinput({ inputType, data }, view): boolean {
      if (inputType !== 'insertText' || data === null || view.state.selection.main.empty) return false;
      view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
      return true;
    },
  }),
  javascript({ typescript: true }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: 'var(--third)' },
      { tag: tags.literal, color: 'var(--fourth)' },
      { tag: tags.comment, color: 'var(--soft)', fontStyle: 'italic' },
    ]),
  ),
  EditorView.theme({
    '&': { height: '100%' },
    '.cm-scroller': { font: '0.8rem / 1.2rem var(--mono)' },
    '.cm-content': { caretColor: 'var(--ink)' },
    '.cm-gutters': { background: 'var(--well)', color: 'var(--soft)', border: 'none' },
  }),
];

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
}

export function CodeEditor({ label, value, onChange }: Props): JSX.Element {
  const [host, view, latest] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null), useRef(onChange)];
  latest.current = onChange;
  const stateOf = (doc: string): EditorState =>
    EditorState.create({
      doc,
      extensions: [
        EXTENSIONS,
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && latest.current(state.doc.toString())),
      ],
    });
  useLayoutEffect(() => {
    // The content security policy forbids the <style> element that CodeMirror adds to a document. A shadow root needs none.
    const root = host.current?.attachShadow({ mode: 'open' });
    view.current = new EditorView({ state: stateOf(value), root, parent: root });
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    if (value !== view.current?.state.doc.toString()) view.current?.setState(stateOf(value));
  }, [value]);
  return <div ref={host} class="code-editor" />;
}

/**
 * A chat template, for other programs, that renders a conversation as training appended it.
 *
 * The model's own template becomes a macro. As in `Dialect`, it renders the opening, and then each turn and each reply
 * after a made-up conversation that is cut away. So it cannot rewrite the past, whatever it would do to a whole one.
 */
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import { ANSWER, type Dialect, PROBE, QUESTION } from './dialect';
import { DATE } from './jinja';
import { learnFormat } from './learn';
import { TEXT_TOOLS_TEMPLATE } from './text-tools-template';

export interface TrainingTemplate {
  template: string;
  stopTokens: number[];
}

const literal = (value: unknown): string => JSON.stringify(value);

function fixedClock(): string {
  const replacements = Object.entries(DATE).map(([code, text]) => ` | replace('%${code}', '${text}')`);
  return `{%- macro strftime_now(pattern) -%}{{- pattern${replacements.join('')} -}}{%- endmacro -%}`;
}

const MACRO = '{%- macro model_template(messages, tools, add_generation_prompt) -%}';

export function isTrainingTemplate(text: string): boolean {
  return text.includes(MACRO);
}

/** Jinja drops one newline at the end of a file, but not at the end of a macro. */
export function macroBody(template: string): string {
  return template.replace(/\r\n?/g, '\n').replace(/\n$/, '');
}

function asMacro({ renderer: { source, variables } }: Dialect): string {
  const text = macroBody(source.text);
  return [
    ...(text.includes('strftime_now') ? [fixedClock()] : []),
    MACRO,
    ...Object.entries(variables).map(([name, value]) => `{%- set ${name} = ${literal(value)} %}`),
    `${text}{{ '' }}`,
    '{%- endmacro -%}',
  ].join('\n');
}

function appending(dialect: Dialect): string {
  const reasoning = dialect.mayReason ? `message['reasoning_content'] or ''` : `''`;
  return `${asMacro(dialect)}${dialect.native ? '' : TEXT_TOOLS_TEMPLATE}
{%- set question = ${literal(QUESTION)} -%}
{%- set answer = ${literal(ANSWER)} -%}
{%- set end_of_turn = ${literal(dialect.endOfTurn)} -%}
{%- set state = namespace(waiting=[], opened=false) -%}
{%- macro reply(waiting, opened, prompt) -%}
  {%- if opened -%}
    {{- model_template([question, answer] + waiting, none, prompt).split('${PROBE}', 1)[1].split(end_of_turn, 1)[1] -}}
  {%- else -%}
    {{- model_template(waiting, tools or none, prompt) -}}
  {%- endif -%}
{%- endmacro -%}
{%- set made_up = model_template([question], none, true) | length -%}
{%- for message in messages -%}
  {%- if message['role'] == 'assistant' -%}
    {%- set content = message['content'] or '' -%}
    {%- set reasoning = ${reasoning} -%}
    {%- if message['tool_calls'] -%}
      {%- set turn = {'role': 'assistant', 'content': content, 'reasoning_content': reasoning, 'tool_calls': message['tool_calls']} -%}
    {%- else -%}
      {%- set turn = {'role': 'assistant', 'content': content, 'reasoning_content': reasoning} -%}
    {%- endif -%}
    {{- reply(state.waiting, state.opened, true) -}}
    {{- model_template([question, turn], none, false)[made_up:].split(end_of_turn, 1)[0] + end_of_turn -}}
    {%- set state.waiting = [] -%}
    {%- set state.opened = true -%}
  {%- else -%}
    {%- set state.waiting = state.waiting + [message] -%}
  {%- endif -%}
{%- endfor -%}
{{- reply(state.waiting, state.opened, add_generation_prompt or false) -}}`;
}

export function trainingTemplate(files: ChatFiles, options: RunConfig['chat']): TrainingTemplate {
  const { withoutTools, withTools, stopTokens } = learnFormat(files, options);
  const template =
    withTools === withoutTools
      ? appending(withTools)
      : `{%- if tools -%}\n${appending(withTools)}\n{%- else -%}\n${appending(withoutTools)}\n{%- endif -%}`;
  return { template: `${template}\n`, stopTokens };
}

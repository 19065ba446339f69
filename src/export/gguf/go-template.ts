/**
 * The chat format as a Go template, for Ollama, which runs no Jinja.
 *
 * Each kind of turn is rendered by the model's own template with placeholders in it. What lies between them becomes
 * string constants, so no text of a model or a job is ever read as a template or as a line of the Modelfile.
 */
import { type Dialect, PROBE } from '../../chat/dialect';
import type { LearnedFormat } from '../../chat/learn';
import { soleString } from '../../chat/sketch';
import type { Message, ToolSchema } from '../../core/environment';
import type { Job } from './jinja-template';

/** Only printable ASCII and no `"`, since a Modelfile drops other characters and has no escape for its own quotes. */
function constant(text: string): string {
  const escaped = text.replace(/\p{Cs}/gu, '\uFFFD').replace(/[^ !#-[\]-~]/gu, (char) => {
    if (char === '\n') return '\\n';
    const code = (char.codePointAt(0) as number).toString(16);
    if (char < '\x80') return `\\x${code.padStart(2, '0')}`;
    return char.length === 1 ? `\\u${code.padStart(4, '0')}` : `\\U${code.padStart(8, '0')}`;
  });
  return `"${escaped}"`;
}

/** An action on a line of its own, which trims the line breaks around it. */
const act = (code: string): string => `{{- ${code} -}}\n`;
const say = (text: string): string => (text ? act(constant(text)) : '');
const when = (test: string, then: string, otherwise = ''): string =>
  `${act(`if ${test}`)}${then}${otherwise && act('else') + otherwise}${act('end')}`;
const each = (range: string, between: string, body: string): string =>
  `${act(`range $index, $item := ${range}`)}${when('$index', say(between))}${body}${act('end')}`;

/** Go's `json` would write the `>` of a query as `\u003e`. */
const asJson = (value: string): string =>
  when(`eq (printf "%T" ${value}) "string"`, act(`printf "%q" ${value}`), act(`json ${value}`));

/** As JSON with these separators. Ollama keeps no order of keys, so they come sorted. */
function argumentsJson(comma: string, colon: string): string {
  const field = say(colon) + asJson('$value');
  const fields = `${act('$comma := ""')}${act('range $key, $value := .Function.Arguments')}${act('$comma')}${asJson('$key')}${field}${act(`$comma = "${comma}"`)}${act('end')}`;
  return say('{') + fields + say('}');
}

const slot = (name: string): string => `${name}${PROBE}`;
const [SYSTEM, TEXT, NAME, THOUGHT] = ['system', 'text', 'name', 'thought'].map(slot);
const PROBE_TOOL: ToolSchema = { name: NAME, description: NAME, parameters: { description: PROBE } };
const PROBE_TOOL_JSON = new RegExp(String.raw`\{\s*"type":\s*"function",.*?"${PROBE}"\s*\}\s*\}\s*\}`, 's');
const PROBE_CALL = { name: NAME, arguments: { [PROBE]: 0 } };
const PROBE_ARGUMENTS = new RegExp(String.raw`\{"${PROBE}": ?0\}`);

type Slots = [placeholder: string | RegExp, code: string][];

/** `text`, with code in place of each placeholder. */
function fill(text: string, slots: Slots): string {
  if (slots.length === 0) return say(text);
  const [[placeholder, code], ...others] = slots;
  return text
    .split(placeholder)
    .map((part) => fill(part, others))
    .join(code);
}

class GoTemplate {
  constructor(
    private readonly format: LearnedFormat,
    private readonly job: Job,
  ) {}

  private get dialect(): Dialect {
    return this.job.tools.length > 0 ? this.format.withTools : this.format.withoutTools;
  }

  private reveal(marked: string): string {
    return this.format.vocabulary.shield.reveal(marked);
  }

  /** In the environment's words, unless it has them already or the request brings a system message. */
  private question(): string {
    const { before, after } = this.job.user;
    if (!before && !after) return act('.Content');
    const [start, end] = [before, after].map((text) => `(len ${constant(text)})`);
    const begins = `(ge (len .Content) ${start}) (eq (slice .Content 0 ${start}) ${constant(before)})`;
    // A template cannot subtract, so the place where the ending would start is the length of the text less that much.
    const ends = `(ge (len .Content) ${end}) (eq (slice .Content (len (slice .Content ${end}))) ${constant(after)})`;
    return when(`or $.System (and ${begins} ${ends})`, act('.Content'), say(before) + act('.Content') + say(after));
  }

  /** The messages before the model's first turn, which end in its prompt. */
  private opening(hasSystem: boolean): string {
    const messages: Message[] = [
      ...(hasSystem ? [{ role: 'system' as const, content: SYSTEM }] : []),
      { role: 'user', content: TEXT },
    ];
    const slots: Slots = [
      [SYSTEM, act('$system')],
      [TEXT, this.question()],
    ];
    const own = fill(this.reveal(this.dialect.opening(messages, this.job.tools)), slots);
    const { withTools } = this.format;
    if (!withTools.native) return own;
    // Ollama drops parts of a schema, so the job's own tools are shown as in training. Others are shown as they come.
    const [before, between, after] = this.reveal(withTools.opening(messages, [PROBE_TOOL, PROBE_TOOL])).split(
      PROBE_TOOL_JSON,
    );
    if (after === undefined) return own;
    const others = fill(before, slots) + each('$.Tools', between, act('json $item')) + fill(after, slots);
    return when('$otherTools', others, own);
  }

  /** From the end of the prompt to the end-of-turn token. */
  private turn(content: string, calls: number, reasoning?: string): string {
    const toolCalls = Array.from({ length: calls }, () => PROBE_CALL);
    const dialect = calls > 0 ? this.format.withTools : this.dialect;
    return this.reveal(dialect.turn({ role: 'assistant', content, toolCalls, reasoning }, []));
  }

  private call(text: string): string {
    const native = Boolean(this.format.withTools.native);
    // With tools as text, a tool whose only parameter is a string takes it bare.
    const json = native ? argumentsJson(', ', ': ') : argumentsJson(',', ':');
    const given = this.job.tools.reduce((otherwise, { name, parameters }) => {
      const sole = native ? undefined : soleString(parameters);
      if (sole === undefined) return otherwise;
      return when(`eq .Function.Name ${constant(name)}`, act(`index .Function.Arguments ${constant(sole)}`), otherwise);
    }, json);
    return fill(text, [
      [PROBE_ARGUMENTS, given],
      [NAME, act('.Function.Name')],
    ]);
  }

  private assistant(reasoning?: string): string {
    const slots: Slots = [
      [TEXT, act('.Content')],
      [THOUGHT, act('.Thinking')],
    ];
    const acting = (content: string): string => {
      const text = this.turn(content, 1, reasoning);
      const call = text.match(/<tool_call>.*<\/tool_call>|<name\d+>.*<\/name\d+>|\{.*\}/s)?.[0] ?? text;
      const [before, after] = text.split(call);
      return fill(before, slots) + each('.ToolCalls', '\n', this.call(call)) + say(after);
    };
    return when('.ToolCalls', when('.Content', acting(TEXT), acting('')), fill(this.turn(TEXT, 0, reasoning), slots));
  }

  /** What stands before, between and after these messages, from the end-of-turn token to the next prompt. */
  private around(roles: Message['role'][]): { parts: string[]; isQuoted: boolean } {
    const dialect = roles.includes('tool') ? this.format.withTools : this.dialect;
    const content = `${TEXT}"${TEXT}`;
    const marked = dialect.continuation(roles.map((role) => ({ role, content })));
    const text = this.reveal(marked.slice(dialect.endOfTurn.length));
    // Llama's template writes a tool's reply as a JSON string.
    const quoted = JSON.stringify(content);
    return { parts: text.replaceAll(quoted, content).split(content), isQuoted: text.includes(quoted) };
  }

  /** What follows a reply depends on the next message, so it waits in `$pending`. */
  private reply(role: 'user' | 'tool'): string {
    const { parts, isQuoted } = this.around([role]);
    const following = (previous: Message['role']): string => say(this.around([previous, role]).parts[1] ?? '');
    return [
      when(
        'eq $previous "assistant"',
        say(parts[0]),
        when('eq $previous "tool"', following('tool'), following('user')),
      ),
      act(isQuoted ? 'printf "%q" .Content' : '.Content'),
      act(`$pending = ${constant(parts[1] ?? '')}`),
    ].join('');
  }

  /** Ollama learns the tags of calls and of reasoning from the template's source, where it wants them as plain text. */
  private tags(): string {
    const { withTools } = this.format;
    const isTagged = withTools.native && this.turn('', 1).includes('<tool_call>');
    const calls = isTagged ? '{{ if .ToolCalls }}<tool_call>{{ end }}' : '';
    const thoughts = this.dialect.mayReason ? '{{ range .Messages }}<think>{{ .Thinking }}</think>{{ end }}' : '';
    return calls || thoughts ? when('false', `${calls}${thoughts}\n`) : '';
  }

  private variables(): string {
    const { system = '', tools } = this.job;
    const names = tools.map(({ name }) => constant(name)).join(' ');
    const isOwn = names ? `eq .Function.Name ${names}` : 'false';
    const count = `ne (len .Tools) ${tools.length}`;
    const other = `${act('range .Tools')}${when(`not (${isOwn})`, act('$otherTools = true'))}${act('end')}`;
    return [
      act(`$system := or .System ${constant(system)}`),
      act('$previous := ""'),
      act('$pending := ""'),
      ...(this.format.withTools.native ? [act(`$otherTools := and .Tools (${count})`), other] : []),
    ].join('');
  }

  write(): string {
    const { mayReason } = this.dialect;
    const bare = this.job.system ? '' : this.opening(false);
    const opening = bare ? when('$system', this.opening(true), bare) : this.opening(true);
    const assistant = mayReason ? when('.Thinking', this.assistant(THOUGHT), this.assistant()) : this.assistant();
    const message = when(
      'not $previous',
      opening,
      when(
        'eq .Role "assistant"',
        act('$pending') + act('$pending = ""') + assistant,
        when('eq .Role "tool"', this.reply('tool'), this.reply('user')),
      ),
    );
    const body = when('ne .Role "system"', message + act('$previous = .Role'));
    return `${this.tags()}${this.variables()}${act('range .Messages')}${body}${act('end')}${act('$pending')}`;
  }
}

export function goTemplate(format: LearnedFormat, job: Job): string {
  return new GoTemplate(format, job).write();
}

/** For `actions: 'code'`: the model's turns are JavaScript, and the tools are APIs of its shell. */
import type { Episode, Message, Opening, Outcome, ToolCall, ToolSchema } from '../core/environment';
import { isJsonObject, type Json, objectIn } from '../core/json';
import { derive } from '../core/seed';
import { ApiError, type Shell } from '../sandbox';
import type { Context, Toolbox } from './author';
import { contentOf, readReply } from './results';
import { briefingOn, libraryFor, openShellWith, runTurn, type SkillLibrary, withSkills } from './skills';
import { shortError } from './tools';

const APP = 'tools';
/** Each call runs the turn again from its start, so a turn may make fewer than in a built-in world. */
const MAX_CALLS = 100;
const NOW = Date.parse('2025-01-01T00:00:00Z');
const HOW_TO_ACT = `Reply with JavaScript only. It runs in a shell that keeps its variables, and you see what it prints with print().
It can call these functions, which return their results and throw their errors:`;

/** A plain type or a list of choices as TypeScript writes it, and any other schema as it is. */
function typeOf(schema: Json | undefined): string {
  const { type, enum: choices, ...rest } = objectIn(schema);
  if (Object.keys(rest).length > 0) return JSON.stringify(schema);
  if (Array.isArray(choices)) return choices.map((choice) => JSON.stringify(choice)).join(' | ');
  return [type ?? 'any'].flat().join(' | ');
}

function signatureOf({ name, description, parameters }: ToolSchema): string {
  const { type: _type, properties, required, additionalProperties: _more, ...rest } = parameters;
  const fields = Object.entries(objectIn(properties)).map(
    ([field, schema]) => `${field}${Array.isArray(required) && required.includes(field) ? '' : '?'}: ${typeOf(schema)}`,
  );
  const short = fields.length > 0 ? `{ ${fields.join(', ')} }` : '';
  const argument = Object.keys(rest).length > 0 ? JSON.stringify(parameters) : short;
  return `apis.${APP}.${name}(${argument}) // ${description.replace(/\s+/g, ' ')}`;
}

/** `episode` is the same episode with ordinary tool calls. It still gives the opening and the grade. */
export function inCode<Task, State>(
  episode: Episode,
  tools: Toolbox<Task, State>,
  context: Context<Task, State>,
): Episode {
  const seed = derive(0, 'code', context.id ?? '');
  const names = tools.schemas.map(({ name }) => name);
  let instruction: string | undefined;
  let library: SkillLibrary | undefined;
  let shell: Shell | undefined;
  let over = false;
  let calls = 0;

  async function runTool(call: ToolCall): Promise<Json | undefined> {
    // The tool may need the interpreter, which the model's code must leave first.
    await undefined;
    const result = await tools.call(call, context);
    const { content = '', done, isError } = readReply(result);
    over = done;
    if (isError) throw new ApiError(content.replace(/^Error: /, ''));
    return structuredClone(contentOf(result));
  }

  function call(app: string, name: string, args: Json = {}): Promise<Json | undefined> {
    if (over) throw new ApiError('the episode is over.');
    if (app !== APP || !names.includes(name))
      throw new ApiError(`there is no apis.${app}.${name}. apis.${APP} has: ${names.join(', ') || 'nothing'}.`);
    if (!isJsonObject(args)) throw new ApiError(`${name} takes one object of arguments.`);
    if (++calls > MAX_CALLS) throw new ApiError(`a turn may call tools ${MAX_CALLS} times.`);
    return runTool({ name, arguments: args });
  }

  async function respond({ content, toolCalls, malformed }: Message): Promise<Message> {
    if (toolCalls?.length || malformed !== undefined)
      return { role: 'user', ...shortError(`write JavaScript, such as apis.${APP}.${names[0] ?? 'name'}({ … }).`) };
    shell ??= await openShellWith({ apis: { [APP]: names }, call, now: NOW, seed }, library);
    calls = 0;
    const { isError, ...said } = await runTurn(content, shell, library);
    return { role: 'user', ...said, ...(isError && { isError }) };
  }

  return {
    ...episode,
    async start(): Promise<Opening> {
      const { messages } = await episode.start();
      const prompt = messages[messages.length - 1];
      instruction = prompt.content;
      library = libraryFor(context.carry, instruction, seed);
      const briefing = [HOW_TO_ACT, ...tools.schemas.map(signatureOf)].join('\n');
      const parts = [...messages.slice(0, -1).map(({ content }) => content), briefingOn(library, briefing)];
      return { messages: [{ role: 'system', content: parts.join('\n') }, prompt] };
    },
    async step(action: Message): Promise<{ reply: Message[]; done: boolean }> {
      if (instruction === undefined || over)
        throw new Error(over ? 'The episode is over.' : 'The episode has not started.');
      try {
        return { reply: [await respond(action)], done: over };
      } catch (fault) {
        // That runs `teardown`. The first fault is the one to report.
        await episode.finish().catch(() => {});
        throw fault;
      }
    },
    async finish(): Promise<Outcome> {
      over = true;
      shell?.close();
      return withSkills(await episode.finish(), library, instruction ?? '');
    },
  };
}

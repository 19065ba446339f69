/** GGUF exports of a tiny model of each family, in llama.cpp's server, in Ollama and in llama.cpp's Python reader. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { withJob } from '../../src/agent/spec';
import { asFunction } from '../../src/export/chats';
import { AWKWARD, GGUF_MODELS, ggufRun, JOB } from '../support/gguf-models';
import { largestGap } from '../support/model-checks';
import { scoresOf } from '../support/program';
import { appended, assistant, calling, idOf, play, toolReply, user } from '../unit/chat/fixtures';
import { isInstalled, llamaServer, ollama } from './gguf-servers';
import { PYTHON } from './python';

const [hasLlama, hasOllama] = ['llama-server', 'ollama'].map(isInstalled);
const TOLERANCE = { f16: 0.01, q8_0: 0.1 };
const TEXT = "The river's 12345 miles,  naïve 🦆\n\n  WE'LL see: x² >= 3.14!\r\n";
const WITH_TEXT_TOOLS = ['smollm', 'plain'];

const home = mkdtempSync(join(tmpdir(), 'rehearse-gguf-'));
let ollamaServer: Awaited<ReturnType<typeof ollama>>;
beforeAll(async () => {
  if (hasOllama) ollamaServer = await ollama(home);
});
afterAll(async () => {
  await ollamaServer?.stop();
  rmSync(home, { recursive: true });
});

function scriptsFor(name: string) {
  const search = { ...calling('search', { query: 'area > "5" é' }), reasoning: 'Look it up.' };
  const two = assistant('Both.', { toolCalls: [...search.toolCalls, ...search.toolCalls] });
  const turns = [
    { action: search, reply: [toolReply('a "row"\n(1 row)')] },
    { action: calling('move', { count: 2, to: 'Oslo' }), reply: [toolReply('Moved.'), user('And?')] },
    // Llama's template takes one call a turn.
    ...(name === 'llama' ? [] : [{ action: two, reply: [toolReply('a'), toolReply('b')] }]),
    { action: assistant('Done.', { reasoning: 'It worked.' }), reply: [user('Sure?')] },
  ];
  return [
    { messages: [user(TEXT.trim())], turns: [] },
    { messages: [user(`${JOB.user.before}worded${JOB.user.after}`)], turns },
    { messages: [{ role: 'system', content: 'Be brief.' }, user('Who?')], turns: turns.slice(0, 1) },
  ];
}

/** With the fields that either server wants. */
function requestOf({ messages, turns }, writeArguments) {
  const all = [...messages, ...turns.flatMap(({ action, reply }) => [action, ...reply])];
  return all.map(({ role, content, reasoning, toolCalls }) => ({
    role,
    content,
    ...(reasoning && { reasoning_content: reasoning, thinking: reasoning }),
    tool_calls: toolCalls?.map((call) => ({
      type: 'function',
      function: { name: call.name, arguments: writeArguments(call.arguments) },
    })),
  }));
}

describe.each(Object.entries(GGUF_MODELS))('%s', (name, model) => {
  let made: Awaited<ReturnType<typeof ggufRun>>;
  const folders: Record<string, string> = {};
  const tools = WITH_TEXT_TOOLS.includes(name) ? undefined : JOB.tools.map(asFunction);
  const trained = (script) =>
    appended(play(made.format, { ...script, messages: withJob(made.agent, script.messages), tools: JOB.tools }));

  beforeAll(async () => {
    made = await ggufRun(join(home, name), model);
    for (const precision of ['f16', 'q8_0']) folders[precision] = await made.exported('gguf', precision);
  });

  test.skipIf(!hasLlama)('llama.cpp renders and tokenizes as training did', async () => {
    const server = await llamaServer(folders.f16);
    onTestFinished(server.stop);
    for (const script of scriptsFor(name)) {
      for (const sent of [undefined, tools]) {
        const messages = requestOf(script, JSON.stringify);
        const { prompt } = await server.post('/apply-template', { messages, tools: sent });
        expect(prompt).toBe(made.format.decode(trained(script)));
        expect((await server.post('/tokenize', { content: prompt, add_special: true })).tokens).toEqual(
          trained(script),
        );
      }
    }
  });

  test.skipIf(!hasLlama).for(['f16', 'q8_0'])('llama.cpp scores as we do in %s', async (precision, { annotate }) => {
    const server = await llamaServer(folders[precision]);
    onTestFinished(server.stop);
    const tokens = [...made.format.begin([user(TEXT)])].slice(-48);
    const [logprobs, entropies] = [[], []];
    for (let length = 1; length < tokens.length; length++) {
      const request = { prompt: tokens.slice(0, length), n_predict: 1, n_probs: 512, grammar: 'root ::= "a"' };
      const [{ top_logprobs: all }] = (await server.post('/completion', request)).completion_probabilities;
      logprobs.push(all.find(({ id }) => id === tokens[length]).logprob);
      entropies.push(all.reduce((sum, { logprob }) => sum - Math.exp(logprob) * logprob, 0));
    }
    const theirs = [...logprobs, ...entropies];
    const gap = largestGap(theirs, await scoresOf({ run: made.run }, tokens));
    await annotate(`${gap} from ours`);
    expect(gap).toBeLessThan(TOLERANCE[precision]);
    expect(largestGap(theirs, await scoresOf({ model: join(home, name, 'base') }, tokens))).toBeGreaterThan(0.2);
  });

  if (tools)
    test.skipIf(!hasLlama)('llama.cpp returns a call as tool_calls', async () => {
      const server = await llamaServer(folders.f16);
      onTestFinished(server.stop);
      const parameters = { type: 'object', properties: { side: { enum: ['left'] } }, required: ['side'] };
      // A random model calls only if pushed into an opener and a newline. The server's grammar then writes the rest.
      const opener = name === 'llama' ? '{' : '<tool_call>';
      const { choices } = await server.post('/v1/chat/completions', {
        messages: [user('Go')],
        tools: [asFunction({ name: 'pick', description: 'Picks.', parameters })],
        tool_choice: 'required',
        parallel_tool_calls: false,
        logit_bias: { [idOf(model.chat, opener)]: 100, [idOf(model.chat, 'Ċ')]: 50 },
        presence_penalty: 80,
        repeat_last_n: 1,
        max_tokens: 400,
      });
      expect(choices[0].message, JSON.stringify(choices)).toHaveProperty('tool_calls');
      const [{ function: call }] = choices[0].message.tool_calls;
      expect([call.name, JSON.parse(call.arguments)]).toEqual(['pick', { side: 'left' }]);
    });

  test.skipIf(!hasOllama)('Ollama renders as training did, counts the same tokens and obeys no text', async () => {
    await ollamaServer.create(name, folders.f16);
    const chat = (request) => ollamaServer.post('/api/chat', { model: name, stream: false, ...request });
    const options = { num_thread: 1, num_predict: 1 };
    for (const script of scriptsFor(name)) {
      const messages = requestOf(script, (given) => given);
      for (const sent of [undefined, tools]) {
        const { _debug_info: shown } = await chat({ messages, tools: sent, options, _debug_render_only: true });
        expect(shown.rendered_template).toBe(made.format.decode(trained(script)));
      }
      expect((await chat({ messages, options })).prompt_eval_count).toBe(trained(script).length);
    }
    const { parameters, system, capabilities } = await ollamaServer.post('/api/show', { model: name });
    expect(parameters).toMatch(new RegExp(`num_ctx +${made.agent.limits.maxTokens}\\b`));
    expect(system).toBeUndefined();
    expect(capabilities.includes('tools')).toBe(tools !== undefined);
    expect(capabilities.includes('thinking')).toBe(name === 'thinker');
    if (!tools) return;
    const other = asFunction({ name: 'other', description: 'Else.', parameters: JOB.tools[0].parameters });
    const { _debug_info } = await chat({ messages: [user('Hi')], tools: [other], options, _debug_render_only: true });
    expect(_debug_info.rendered_template).toContain('"name":"other"');
    expect(_debug_info.rendered_template).not.toContain('Moves.');
    expect(_debug_info.rendered_template).toContain(AWKWARD);
  });

  test('the gguf package reads both files, and rounds the merged weights to the same bytes', async () => {
    const args = ['test/interop/gguf_reader.py', await made.exported('merged'), folders.f16, folders.q8_0];
    const [half, blocks] = JSON.parse(execFileSync(PYTHON, args, { encoding: 'utf8' }));
    expect(half).toEqual({ types: ['F16', 'F32'], strangers: [] });
    expect(blocks).toEqual({ types: expect.arrayContaining(['Q8_0']), strangers: [] });
  });
});

import assert from 'node:assert/strict';
import { defineEnvironment } from 'rehearse/env';
import { evaluate, loadAgent, train } from 'rehearse/node';

assert.equal(typeof defineEnvironment, 'function');
const run = 'runs/library';
const settings = { steps: 1, tasksPerStep: 4, eval: { devTasks: 4, test: false } };

// Stopped once step 0 is saved, and resumed.
const stopping = new AbortController();
const stopAtEval = ({ event }) => event === 'eval' && stopping.abort();
await assert.rejects(train({ run, settings, signal: stopping.signal, onEvent: stopAtEval }), { name: 'AbortError' });
const { step, evaluations } = await train({ run, resume: true });
assert.equal(step, 1);
await assert.rejects(train({ run }), { name: 'InputError', message: /already a run/ });

let transcript;
const onEvent = (event) => {
  if (event.event === 'episodes') [transcript] = event.episodes;
};
assert.equal((await evaluate({ run, split: 'dev', onEvent })).success, evaluations.at(-1).success);

// It is left open, and the program must end all the same.
const agent = await loadAgent({ run });
const reply = await agent.reply(transcript.messages.slice(0, 1));
assert.equal(reply.role, 'assistant');
const pieces = [];
const { answer } = await agent.run(transcript.messages[0].content, { onText: (piece) => pieces.push(piece) });
assert.deepEqual([answer, pieces.join('')], [reply.content, reply.content]);
console.log(JSON.stringify(reply));

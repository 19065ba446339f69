import { loadAgent, train } from 'rehearse/browser';

const settings = { steps: 1, tasksPerStep: 4, eval: { every: 0, test: false } };
const result = await train({ run: 'first', settings });
const agent = await loadAgent({ run: 'first' });
const reply = await agent.reply([{ role: 'user', content: 'Like the song Blue Moon.' }]);
const pieces = [];
await agent.run('Like the song Blue Moon.', { onText: (piece) => pieces.push(piece) });
if (pieces.join('') !== reply.content) throw new Error(`run streamed ${pieces.join('')}`);
agent.close();
document.body.textContent = JSON.stringify({ ...result, reply });

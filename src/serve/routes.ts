/** OpenEnv's HTTP routes. As in its own server, `/reset` and `/step` each play in an episode of their own. */
import { z } from 'zod';
import { SPLITS } from '../core/environment';
import { answerRpc } from './mcp';
import { Player } from './player';
import type { Seats } from './seats';
import { actionSchema, observationSchema, read, resetSchema, splitSchema, stateSchema } from './wire';

export interface Route {
  method: 'GET' | 'POST';
  summary: string;
  answer(body: unknown): unknown;
}

/** The version of OpenEnv's HTTP profile, which its validator reads from `info.version`. */
const PROFILE = '1.0.0';

const stepSchema = resetSchema.extend({ action: actionSchema });
const jsonSchema = (schema: z.ZodType): object => z.toJSONSchema(schema, { io: 'input' });

const get = (summary: string, answer: Route['answer']): Route => ({ method: 'GET', summary, answer });
const post = (summary: string, answer: Route['answer']): Route => ({ method: 'POST', summary, answer });

function openApi(title: string, routes: Map<string, Route>): object {
  const responses = { 200: { description: 'JSON' } };
  const paths = [...routes].map(([path, { method, summary }]) => [
    path,
    { [method.toLowerCase()]: { summary, responses } },
  ]);
  return { openapi: '3.1.0', info: { title, version: PROFILE }, paths: Object.fromEntries(paths) };
}

export function routesOf(seats: Seats): Map<string, Route> {
  const { name, tasks } = seats.served;
  const splits = SPLITS.filter((split) => tasks[split].length > 0);
  const routes: Map<string, Route> = new Map(
    Object.entries({
      '/health': get('Whether the server is up', () => ({ status: 'healthy', active_sessions: seats.count })),
      '/metadata': get('What is served', () => ({
        name,
        description: `The environment "${name}", served by Rehearse. An episode is one WebSocket at /ws.`,
      })),
      '/schema': get('Actions, observations and state as JSON Schema', () => ({
        action: jsonSchema(actionSchema),
        observation: jsonSchema(observationSchema),
        state: jsonSchema(stateSchema),
      })),
      '/openapi.json': get('These routes', () => openApi(name, routes)),
      '/state': get('The state before any episode', () => new Player(seats.served).state()),
      '/reset': post('The opening of a task', (body) => seats.borrow((player) => player.reset(body))),
      '/step': post('The first turn of a task', (body) => {
        const { action, ...reset } = read(stepSchema, body);
        return seats.borrow(async (player) => {
          await player.reset(reset);
          return player.step(action);
        });
      }),
      '/mcp': post('Tools over JSON-RPC', (body) => answerRpc(seats, body)),
      '/list_environments': get('The one environment', () => [name]),
      [`/${name}/splits`]: get('The splits that have tasks', () =>
        splits.map((split) => ({ name: split, type: split === 'train' || split === 'test' ? split : 'validation' })),
      ),
      [`/${name}/num_tasks`]: post('How many tasks a split has', (body) => ({
        num_tasks: tasks[read(z.object({ split: splitSchema }), body).split].length,
      })),
    }),
  );
  return routes;
}

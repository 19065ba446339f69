/** AppWorld, through its own environment server. A server holds one world, so each is a seat. */
import { z } from 'zod';
import type { Message, Opening, Outcome } from '../../core/environment';
import type { JsonObject } from '../../core/json';
import type { Builder } from '../descriptor';
import { addressesIn } from '../outside/addresses';
import { programIn } from '../outside/code';
import { hostedEnvironment, type Visit } from '../outside/hosted';
import { type Server, serversAt } from '../outside/server';
import { shortError } from '../tools';
import type { appworld } from './descriptor';
import { appWorldTasks } from './tasks';

const BRIEFING = `You do a task for a person by writing Python that calls the APIs of their apps.
Each of your turns is one block of code. It runs in a shell that keeps its variables, and you see what it prints.
To learn what there is, print these:
apis.api_docs.show_app_descriptions()
apis.api_docs.show_api_descriptions(app_name="supervisor")
apis.api_docs.show_api_doc(app_name="supervisor", api_name="show_account_passwords")
The supervisor app has the person's details and passwords. Look things up rather than guess, and read every page of a list.
End with apis.supervisor.complete_task(). If the task is a question, pass the bare answer as answer=.`;

/** AppWorld's own limit on one turn's code. */
const CODE_SECONDS = 100;
const FAILED = 'Execution failed.';

const taskShape = z.object({
  instruction: z.string(),
  datetime: z.string(),
  supervisor: z.object({ first_name: z.string(), last_name: z.string(), email: z.string(), phone_number: z.string() }),
});
/** A failure also has a trace, which is left out: it quotes the right answer. */
const requirements = z.array(z.object({ requirement: z.string() }));
const gradeShape = z.object({ success: z.boolean(), passes: requirements, failures: requirements });

/** A world is graded from a folder named by experiment and task, so servers on one disk must not share the name. */
function experimentAt({ url }: Server): string {
  return `rehearse-${url.replace(/^\w+:\/\//, '').replace(/[^A-Za-z0-9]+/g, '-')}`;
}

function visit(server: Server, id: string, briefing: string): Visit {
  async function call<Output>(route: string, output: z.ZodType<Output>, body: JsonObject = {}): Promise<Output> {
    return (await server.request(`/${route}`, z.object({ output }), { task_id: id, ...body })).output as Output;
  }
  return {
    async start(): Promise<Opening> {
      const { instruction, datetime, supervisor } = await call('initialize', taskShape, {
        experiment_name: experimentAt(server),
        // The server must stop an endless loop before we stop waiting: that is the model's mistake, and no fault.
        timeout_seconds: Math.min(CODE_SECONDS, Math.max(1, Math.floor(server.timeoutSeconds / 2))),
      });
      const { first_name, last_name, email, phone_number } = supervisor;
      const content = `I am ${first_name} ${last_name} (${email}, ${phone_number}). It is ${datetime}.\n${instruction}`;
      const system: Message[] = briefing ? [{ role: 'system', content: briefing }] : [];
      return { messages: [...system, { role: 'user', content }] };
    },
    async step({ content, toolCalls = [], malformed }): Promise<{ reply: Message[]; done: boolean }> {
      if (toolCalls.length > 0 || malformed !== undefined) {
        const refusal = { role: 'tool', ...shortError('there are no tools. Write Python.') } as const;
        return { reply: Array.from({ length: Math.max(1, toolCalls.length) }, () => refusal), done: false };
      }
      const output = await call('execute', z.string(), { code: programIn(content) });
      const reply: Message = { role: 'user', content: output.trimEnd() };
      if (output.startsWith(FAILED)) reply.isError = true;
      return { reply: [reply], done: await call('task_completed', z.boolean()) };
    },
    async grade(): Promise<Outcome> {
      // Without `suppress_errors`, the server answers a failed test with 500.
      const { success, passes, failures } = await call('evaluate', gradeShape, { suppress_errors: true });
      const checks = [
        ...passes.map(({ requirement }) => ({ name: requirement, passed: true })),
        ...failures.map(({ requirement }) => ({ name: requirement, passed: false })),
      ];
      return { reward: Number(success), success, checks };
    },
    async leave(faulted): Promise<void> {
      // A server in trouble is not waited for again. Its next world closes this one.
      if (!faulted) await call('close', z.unknown());
    },
  };
}

export const build: Builder<typeof appworld> = (env, inputs) => {
  const servers = serversAt(addressesIn(env), inputs);
  const tasks = appWorldTasks(env.taskIds);
  const welcome = z.object({ message: z.string().includes('AppWorld') });
  return hostedEnvironment({
    seats: servers.length,
    greet: () => Promise.all(servers.map((server) => server.request('/', welcome))),
    remedy: 'Check env.url, and that `appworld serve environment` runs on each of its ports.',
    tasks: async (split) => structuredClone(tasks[split]),
    visit: ({ id }, seat) => visit(servers[seat], id, env.system ?? BRIEFING),
  });
};

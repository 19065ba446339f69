import { basename, resolve } from 'node:path';
import { DeviceLost } from '../core/errors';
import { type Command, interruption } from './command';
import { COMMON_FLAGS } from './flags';
import { listeningIn } from './listening';
import { agentIn } from './named-agent';
import { warn } from './output';

/** That of llama.cpp's server, which many clients try first. */
const DEFAULT_PORT = '8080';
/** Replies that are written at once. The KV cache has room for a whole context in each. */
const MAX_ROWS = 32;

export const api: Command = {
  usage: 'api [--run DIR [--step N|best]] [--port N] [--host ADDRESS] [--origin URL] [--connections N]',
  summary: `Serve a run’s agent, or the untrained model, as an OpenAI-compatible endpoint, on port ${DEFAULT_PORT} of this machine unless named.`,
  flags: [...COMMON_FLAGS, 'run', 'step', 'port', 'host', 'origin', 'connections'],
  async run({ flags, output, platform }) {
    const options = listeningIn(flags, { port: DEFAULT_PORT, connections: '256' });
    const { config, run, header, readData } = await agentIn(flags);
    const [{ specOf }, { AgentModel }, { serveAgent }] = await Promise.all([
      import('../agent/spec'),
      import('../agent/model'),
      import('../api/server'),
    ]);
    const spec = await specOf({ config, platform, header, readData });
    if (spec.varies)
      warn('This job’s system message or tools differ from task to task. The defaults are those of its first task.');
    const signal = interruption();
    const model = await AgentModel.load(
      { config, platform, signal, emit: output.show },
      { run, rows: Math.min(MAX_ROWS, options.connections) },
    );
    const name = flags.run === undefined ? config.model : basename(resolve(flags.run));
    let end: (lost?: DeviceLost) => void;
    const ended = new Promise<DeviceLost | undefined>((done) => {
      end = done;
      signal.addEventListener('abort', () => done(undefined));
    });
    // Without its device it could only fail every request, so it ends and can be started again.
    const report = (fault: unknown): void => (fault instanceof DeviceLost ? end(fault) : console.error(fault));
    try {
      const { url, close } = await serveAgent({ name, model, spec, warn, report }, options);
      const served = model.step === undefined ? `the untrained ${name}` : `${name} at step ${model.step}`;
      output.print(
        { event: 'api', url, model: name, step: model.step, device: model.device },
        `Serving ${served} at ${url} until you press Ctrl-C.`,
      );
      const lost = signal.aborted ? undefined : await ended;
      await close();
      if (lost) throw lost;
    } finally {
      await model.close();
    }
  },
};

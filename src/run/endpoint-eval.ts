/** Evaluates the endpoint's model on the tasks that a run is evaluated on, and says what a solved task costs. */
import type { RunConfig } from '../core/config';
import { SPLITS, type Split } from '../core/environment';
import { InputError } from '../core/errors';
import type { EvalEvent, RunEvent } from '../core/events';
import type { Simulator } from '../core/trajectory';
import { EndpointClient } from '../endpoint/client';
import { costOf, type Usage } from '../endpoint/usage';
import { buildForStrangers } from '../envs';
import { evaluate } from '../train/evaluate';
import { accessFor, seatingOf } from './access';
import { playWithEndpoint } from './endpoint-policy';
import type { Job } from './session';

/** What is not known is `null`, never 0. Failed episodes and faults are paid for too, so they count. */
export interface CostEvent {
  event: 'cost';
  split: Split;
  model: string;
  solved: number;
  /** The episodes that were graded, and those that were left out. */
  tasks: number;
  faults: number;
  requests: number;
  inputTokens: number | null;
  cachedInputTokens: number | null;
  outputTokens: number | null;
  tokensPerSolved: number | null;
  cost: number | null;
  costPerSolved: number | null;
}

/** These describe tokens that were sampled here. */
const LOCAL_METRICS = /^(entropy|completions\/)/;

function checkSettings({ endpoint, reward }: RunConfig): void {
  const { inputPrice, outputPrice, cachedInputPrice } = endpoint;
  if ((inputPrice ?? outputPrice ?? cachedInputPrice) !== undefined && [inputPrice, outputPrice].includes(undefined))
    throw new InputError('A cost needs both endpoint.inputPrice and endpoint.outputPrice. Set both, or no price.');
  if (reward.judge) throw new InputError('The endpoint’s model would judge its own answers. Set reward.judge=false.');
}

function costEvent(
  { split, success, tasks, metrics }: EvalEvent,
  usage: Usage,
  endpoint: RunConfig['endpoint'],
): CostEvent {
  const solved = Math.round(success * tasks);
  const known = (value?: number): number | null => (usage.unreported > 0 ? null : (value ?? null));
  const each = (total?: number): number | null => (total === undefined || solved === 0 ? null : known(total / solved));
  const cost = costOf(usage, endpoint);
  return {
    event: 'cost',
    split,
    model: endpoint.model as string,
    solved,
    tasks,
    faults: metrics.faults,
    requests: usage.requests,
    inputTokens: known(usage.inputTokens),
    cachedInputTokens: known(usage.cachedInputTokens),
    outputTokens: known(usage.outputTokens),
    tokensPerSolved: each(usage.inputTokens + usage.outputTokens),
    cost: known(cost),
    costPerSolved: each(cost),
  };
}

/** `all` leaves out empty splits. */
export async function* evaluateEndpoint(
  { config, dataset, platform, signal }: Omit<Job, 'emit'>,
  wanted: Split | 'all',
): AsyncGenerator<RunEvent | CostEvent> {
  checkSettings(config);
  const warnings: RunEvent[] = [];
  const client = new EndpointClient(config.endpoint, platform.endpointKey, {}, (warning) => warnings.push(warning));
  const environment = buildForStrangers(config, dataset, accessFor({ config, platform, signal }));
  const policy = { client, temperature: config.eval.temperature, seating: seatingOf(config, platform.serverAccess) };
  const simulator: Pick<Simulator, 'tasks' | 'roll'> = {
    tasks: (split) => environment.tasks(split),
    roll: (jobs) =>
      playWithEndpoint(
        jobs.map(({ task }) => task),
        environment,
        config.rollout,
        policy,
        signal,
      ),
  };
  for (const split of wanted === 'all' ? SPLITS : [wanted]) {
    if (wanted === 'all' && (await simulator.tasks(split)).length === 0) continue;
    const events = yield* evaluate(config, simulator, split, { step: 0 }, signal);
    for (const event of [...warnings.splice(0), ...events]) {
      if (event.event === 'eval') {
        const metrics = Object.entries(event.metrics).filter(([name]) => !LOCAL_METRICS.test(name));
        yield { ...event, metrics: Object.fromEntries(metrics) };
        yield costEvent(event, client.takeUsage(), config.endpoint);
      } else yield event;
    }
  }
}

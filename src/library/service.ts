/** The working side of the library, the same on both platforms. It serves one job, or one agent. */

import { AgentModel } from '../agent/model';
import { type AgentSpec, specOf } from '../agent/spec';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { splitNamed } from '../core/environment';
import { InputError } from '../core/errors';
import type { DoneEvent, EvalEvent, RunEvent } from '../core/events';
import type { RunStore } from '../core/run-store';
import { descriptorOf } from '../envs/list';
import type { GivenAddresses } from '../platform/given-addresses';
import { runEvaluation } from '../run/jobs';
import type { Platform } from '../run/platform';
import type { Job } from '../run/session';
import { type RunHome, startRun } from '../run/start';
import { presetSettings } from '../settings/presets';
import { resolveConfig } from '../settings/resolve';
import { checkSamePreset } from '../settings/resume';
import { agentApi } from './agent';
import type { Reported, ServiceApi } from './protocol';
import type { CheckpointOptions, JobOptions } from './types';

export interface Home<Data> extends RunHome<Data> {
  platform: Platform;
  /** For the option `trust`. A browser has none. */
  trustedPlatform?(): Platform;
  rememberAddresses?: GivenAddresses['rememberAddresses'];
  /** The settings for the environment in a file that the caller names. A browser has no files. */
  readEnvironment?(file: string, stored?: RunConfig['env'], trusted?: boolean): Promise<RunConfig['env'] | undefined>;
}

/** A misspelt option, or a setting given as one, would otherwise be ignored. */
function checkOptions(request: object, own: string[]): void {
  const known = ['run', 'preset', 'settings', 'trust', ...own];
  const stray = Object.keys(request).find((name) => !known.includes(name));
  if (stray)
    throw new InputError(`There is no option "${stray}". Choose from: ${[...known, 'onEvent', 'signal'].join(', ')}.`);
}

function platformFor<Data>(home: Home<Data>, { trust = false }: JobOptions<Data>): Platform {
  if (typeof trust !== 'boolean') throw new InputError('The option trust is true or false.');
  if (!trust) return home.platform;
  if (!home.trustedPlatform)
    throw new InputError(
      'A browser runs an environment only in the sandbox. Leave out the option trust, or use rehearse/node.',
    );
  return home.trustedPlatform();
}

export function service<Data>(home: Home<Data>, report: (event: Reported) => void): ServiceApi<Data> {
  const stopping = new AbortController();
  let ending: EvalEvent | DoneEvent;
  const emit = (event: RunEvent): void => {
    if (event.event === 'eval' || event.event === 'done') ending = event;
    report(event);
  };
  const contextFor = (request: JobOptions<Data>): Omit<Job, 'config' | 'dataset'> => ({
    platform: platformFor(home, request),
    signal: stopping.signal,
    emit,
  });
  let loaded: { model: AgentModel; spec(): Promise<AgentSpec> };

  async function resolved({ preset, settings, trust }: JobOptions<unknown>, stored?: RunConfig): Promise<RunConfig> {
    const usual = presetSettings(preset);
    if (stored && preset !== undefined) checkSamePreset(preset, stored, [settings]);
    const config = resolveConfig([stored ?? usual, settings]);
    const { file, name } = config.env;
    const unread = (why: string): RunConfig => {
      report({ event: 'warning', step: 0, code: 'unused-setting', message: `env.file is not read, because ${why}` });
      return config;
    };
    if (file === undefined) return config;
    if (descriptorOf(config.env).origin !== 'file')
      return unread(
        `the environment is ${name}. To use ${file}, pass preset: 'own', or 'tools' if it has no solve, without a saved run.`,
      );
    // A saved run may be someone else's, so the file that it names is never read.
    if (settings?.env?.file === undefined || settings.env.source !== undefined) return config;
    if (home.readEnvironment)
      return resolveConfig([config, { env: await home.readEnvironment(file, stored?.env, trust) }]);
    return stored && file !== stored.env.file
      ? unread('a browser has no files, so the run keeps its own text. Pass another as env.source.')
      : config;
  }

  async function configFor(request: JobOptions<unknown>, stored?: RunConfig): Promise<RunConfig> {
    const config = await resolved(request, stored);
    await home.rememberAddresses?.(config, [request.settings]);
    return config;
  }

  /** The run that a request names, if it names one, and the settings to use. */
  async function saved(
    request: CheckpointOptions & JobOptions<Data>,
  ): Promise<{ store?: RunStore; config: RunConfig }> {
    const { run, step, settings } = request;
    if (run === undefined && step !== undefined) throw new InputError('The option step needs a run. Name one.');
    const store = run === undefined ? undefined : await home.find(run);
    if (run !== undefined && !store) throw new InputError(`There is no trained run "${run}". Train it first.`);
    const stored = (await store?.header())?.config;
    const model = stored?.model;
    if (model && (settings?.model ?? model) !== model)
      throw new InputError(`This run's model is ${model}, not ${settings?.model}. Leave that setting out.`);
    return { store, config: await configFor(request, stored) };
  }

  return {
    async train(request) {
      checkOptions(request, ['data', 'resume']);
      const context = contextFor(request);
      const { run, data, resume } = request;
      if (typeof run !== 'string' || run === '')
        throw new InputError('Say where to save the run, with the option run.');
      const refusal = `There is already a run "${run}". Pass resume: true to go on with it, or name another.`;
      const configure = (stored?: RunConfig): Promise<RunConfig> => configFor(request, stored);
      const store = await startRun(home, { run, resume, data, configure, refusal }, context);
      const { step, bestStep, weightsSha256 } = ending as DoneEvent;
      const evaluations = (await store.outline()).filter((event) => event.event === 'eval');
      return { step, bestStep, weightsSha256, evaluations };
    },

    async evaluate(request) {
      checkOptions(request, ['data', 'step', 'split']);
      const context = contextFor(request);
      const { run, data, step = 'last', split: named = 'test' } = request;
      const split = splitNamed(named);
      const { store, config: given } = await saved(request);
      const { config, dataset } = await home.read(given, data, run);
      await runEvaluation({ ...context, config, dataset }, split, store && { store, step });
      return ending as EvalEvent;
    },

    async loadAgent(request) {
      checkOptions(request, ['data', 'step']);
      const context = contextFor(request);
      const { run, data, step = 'last' } = request;
      const { store, config: given } = await saved(request);
      // The run may come from a machine with another backend.
      const config = { ...given, backend: request.settings?.backend ?? 'auto' };
      const { platform } = context;
      const header = await store?.header();
      let job: { config: RunConfig; dataset?: Dataset } = { config };
      // Data that is given is checked now. A run's own may be gone, and `reply` never needs it.
      if (data !== undefined) job = await home.read(config, data, run);
      const model = await AgentModel.load({ ...context, config }, { run: store && { store, step } });
      async function findSpec(): Promise<AgentSpec> {
        if (!header?.agent && !job.dataset) job = await home.read(config, undefined, run);
        const readData = async (): Promise<Dataset> => job.dataset ?? (await home.read(config, data, run)).dataset;
        return specOf({ config: job.config, platform, header, readData });
      }
      let spec: Promise<AgentSpec> | undefined;
      loaded = { model, spec: () => (spec ??= findSpec()) };
    },

    ...agentApi(() => loaded, report),

    stop: async () => stopping.abort(),
  };
}

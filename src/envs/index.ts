/** Builds the environment that a run's settings name. */
import { z } from 'zod';
import type { RunConfig } from '../core/config';
import type { Corpus } from '../core/corpus';
import type { Dataset } from '../core/dataset';
import type { Environment } from '../core/environment';
import { InputError } from '../core/errors';
import type { ServerAccess } from '../core/outside';
import type { Builder } from './descriptor';
import { descriptorOf, ENVIRONMENTS } from './list';
import { OPTION_TYPES } from './option-types';

/** The code of an environment is the `index.ts` of the folder that has its name. */
const MODULES = import.meta.glob<{ build: Builder; corpus?(): Corpus }>('./*/index.ts', { eager: true });

/** An option with a default always has a value, so only one without can be told to have been set. */
export function refuseOthersOptions(env: RunConfig['env']): void {
  const own = descriptorOf(env).options(OPTION_TYPES);
  const all = ENVIRONMENTS.map(({ name, options }) => ({ name, options: options(OPTION_TYPES) }));
  for (const [option, schema] of all.flatMap(({ options }) => Object.entries(options) as [string, z.ZodType][])) {
    if (option in own || !(schema instanceof z.ZodOptional) || schema.meta()?.ignoredElsewhere) continue;
    if ((env as Record<string, unknown>)[option] === undefined) continue;
    const owners = all.filter(({ options }) => option in options).map(({ name }) => name);
    throw new InputError(
      `The ${env.name} environment would ignore env.${option}. Set env.name to ${owners.join(' or ')}.`,
    );
  }
}

export function buildEnvironment(config: RunConfig, dataset: Dataset, access?: ServerAccess): Environment {
  refuseOthersOptions(config.env);
  return MODULES[`./${config.env.name}/index.ts`].build(config.env, { config, dataset, access });
}

/**
 * For exports and imports, which contact nobody. A user's file lists its tasks, but has no MCP server and cannot ask the
 * endpoint. `access` is the platform's own, and only its trust is used.
 */
export function buildUnconnected(config: RunConfig, dataset: Dataset, access?: ServerAccess): Environment {
  if (descriptorOf(config.env).origin !== 'file') return buildEnvironment(config, dataset);
  refuseOthersOptions(config.env);
  return MODULES[`./${config.env.name}/index.ts`].build(config.env, { config, dataset, access, unconnected: true });
}

/** An environment for a model or a person who does not know its world from pretraining. */
export function buildForStrangers(config: RunConfig, dataset: Dataset, access?: ServerAccess): Environment {
  return buildEnvironment(
    { ...config, env: { ...config.env, ...descriptorOf(config.env).forStrangers } },
    dataset,
    access,
  );
}

/** What the environment's bundled model is pretrained on, if it has one. */
export function corpusOf(name: string): Corpus | undefined {
  return MODULES[`./${name}/index.ts`].corpus?.();
}

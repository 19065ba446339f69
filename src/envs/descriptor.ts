/** All that the rest of Rehearse knows about an environment, short of running it. See docs/contributing/extending.md. */
import type { z } from 'zod';
import type { CommonSettings, RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Environment } from '../core/environment';
import type { JsonObject } from '../core/json';
import type { Seating, ServerAccess } from '../core/outside';
import type { OPTION_TYPES } from './option-types';

export type Zod = typeof OPTION_TYPES;
type Output<Shape extends z.ZodRawShape> = RunConfig['env'] & {
  [Name in keyof Shape as string extends Name ? never : Name]: z.output<Shape[Name]>;
};

/** `env` holds the environment's options. Its name is filled in. */
export type PresetSettings = Omit<CommonSettings, 'env'> & { env?: JsonObject };

export interface Preset {
  /** The job's name in the page's list, and a few sentences about it. */
  label: string;
  about: string;
  settings: PresetSettings;
  /** Bundled models that know this job's world. */
  sizes?: readonly (readonly [model: string, text: string])[];
  /** How `rehearse pretrain` makes its bundled model, from the `corpus` that the environment's `index.ts` exports. */
  recipe?: Record<string, number>;
}

/** The page reads descriptors before it runs anything, so one must import none of its environment's code. */
export interface Descriptor<Shape extends z.ZodRawShape = z.ZodRawShape> {
  /** Its value of `env.name`, and the name of its folder. */
  name: string;
  /** Ends the sentence "`name` is …" in the list of settings. */
  summary: string;
  /** Its settings under `env`. It is handed zod, which the page's own thread does not load. */
  options(zod: Zod): Shape;
  presets: Record<string, Preset>;
  /** For an environment with no preset: where its settings start from. */
  settings?: PresetSettings;
  /** Where its code comes from, if it is not ours. Such an environment gets the thorough check. */
  origin?: 'file' | 'server';
  /** The user's files that it makes its tasks from. Without this, it makes its own. */
  data?: { kind: 'passages' | 'databases'; wanted: string };
  /** It may be given rows of any columns, as `dataset.rows`. */
  takesRows?: boolean;
  /** Its outcomes have an `answer`, which `reward.judge` can judge. */
  hasAnswers?: boolean;
  /** Its episodes have `progress`, which `reward.mode=turns` pays for. */
  gradesTurns?: boolean;
  /** It has `inRandomDeployment`, which `warmStart.deployments=random` needs. */
  hasDeployments?: boolean;
  /** Its solutions may be too long for the model's limits, which matters only if they are imitated. */
  longSolutions?: boolean;
  /** The options that explain its world to a model or a person who was not pretrained on it. */
  forStrangers?: JsonObject;
  /** What a person must know before trying a task, since the agent is never told it. */
  unstated?: string;
  /** How a user's message becomes a task: the field that holds it, and what the fields about another's question become. */
  asking?: { field: string; blank?: JsonObject };
  /** The option that ends an episode at a tool's first result. */
  stopOption?: string;
  /** Whether its agent writes functions, and can be given them again. */
  keepsSkills?(options: Output<Shape>): boolean;
  /** How many episodes it can hold at once, if not any number. */
  seating?(options: Output<Shape>, trusted: boolean): Seating | undefined;
  /** What the page says of a run beside its model and method. */
  facts?(options: Output<Shape>): [name: string, text: string][];
}

/** Only infers the type of the options. */
export function describeEnvironment<Shape extends z.ZodRawShape>(descriptor: Descriptor<Shape>): Descriptor<Shape> {
  return descriptor;
}

export type OptionsOf<Described> = Described extends Descriptor<infer Shape> ? Output<Shape> : never;

export interface BuildInputs {
  config: RunConfig;
  dataset: Dataset;
  /** A user's file is loaded without its MCP server. */
  unconnected?: boolean;
  /** Leave to contact `env.url`. */
  access?: ServerAccess;
}

/** An environment's `index.ts` exports one of these as `build`. */
export type Builder<Described = Descriptor> = (options: OptionsOf<Described>, inputs: BuildInputs) => Environment;

/** What the presets of bundled models share. Such a model is small enough to trace every group, and to keep checkpoints to branch from. */
export const DEMO = {
  tasksPerStep: 16,
  groupSize: 8,
  tracedGroups: 16,
  keptCheckpoints: 7,
  lora: { rank: 8, alpha: 16 },
};

/** A checked config has every environment's options, whichever one it names. */
export function optionsOf<Shape extends z.ZodRawShape>(
  _descriptor: Descriptor<Shape>,
  { env }: RunConfig,
): Output<Shape> {
  return env as Output<Shape>;
}

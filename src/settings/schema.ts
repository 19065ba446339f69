/** The whole schema of a run's settings: the common ones, with the registered names and each environment's options. */
import { z } from 'zod';
import { type CommonSettings, commonEnvOptions, commonSchema } from '../core/config';
import { FIXED_IN_BRANCH, SHAPES_PROMPTS } from '../core/setting-marks';
import { ENVIRONMENTS, type Listed } from '../envs/list';
import { OPTION_TYPES } from '../envs/option-types';
import { CURRICULA, METHODS, STEP_CREDITS } from '../rl/registry';

/** The same setting, limited to the names in a registry. */
function oneOf(setting: z.ZodDefault<z.ZodString>, registry: object): z.ZodType<string, string | undefined> {
  return z
    .enum(Object.keys(registry))
    .default(setting.parse(undefined))
    .meta({ ...setting.meta() });
}

const { method, stepCredit, curriculum } = commonSchema.shape;

const name = z
  .enum(ENVIRONMENTS.map((each) => each.name))
  .default('search')
  .describe(`${ENVIRONMENTS.map((each) => `\`${each.name}\` is ${each.summary}`).join('; ')}.`)
  .meta(SHAPES_PROMPTS);
const options: object = Object.assign({}, ...ENVIRONMENTS.map((each) => each.options(OPTION_TYPES)));

export const runConfigSchema = commonSchema.extend({
  method: oneOf(method, METHODS),
  stepCredit: oneOf(stepCredit, STEP_CREDITS),
  curriculum: oneOf(curriculum, CURRICULA),
  env: z
    .strictObject({ name, ...commonEnvOptions, ...options })
    .prefault({})
    .meta(FIXED_IN_BRANCH),
});

type InputOf<Shape> = { [Name in keyof Shape]?: z.input<Shape[Name]> };

/** From the union of the descriptors to one object with all their options. */
type AllOptions = (
  Listed extends infer Each
    ? Each extends Listed
      ? (options: InputOf<ReturnType<Each['options']>>) => void
      : never
    : never
) extends (options: infer All) => void
  ? All
  : never;

/** Settings as a user gives them: whatever is left out takes its default. */
export type Settings = Omit<CommonSettings, 'env'> & { env?: Partial<CommonSettings['env'] & AllOptions> };

/** The settings of every environment that has a server. */
import type { z } from 'zod';
import { RESUMABLE } from '../../core/setting-marks';
import type { Zod } from '../descriptor';

export const urlOption = (z: Zod): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .regex(
      /^(http|ws)s?:\/\/[^\s?#@,]+( *, *(http|ws)s?:\/\/[^\s?#@,]+)*$/,
      'Give an http or https address with no token, user or query in it',
    )
    .optional()
    .describe(
      'The OpenEnv server; your environment’s MCP server; or AppWorld’s servers, with commas between or as `http://localhost:8000-8007`.',
    )
    .meta(RESUMABLE);

export const sessionsOption = (z: Zod): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .int()
    .min(1)
    .max(4096)
    .default(1)
    .describe('Episodes that the OpenEnv or MCP server at `env.url` may hold at once.')
    .meta(RESUMABLE);

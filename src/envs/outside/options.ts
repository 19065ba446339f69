/** What the descriptors of environments on other servers share. */
import type { z } from 'zod';
import { IGNORED_ELSEWHERE, RESUMABLE } from '../../core/setting-marks';
import type { PresetSettings, Zod } from '../descriptor';
import { OWN_SETTINGS } from '../own/descriptor';

/** A server has no solutions to imitate. */
export const SERVER_SETTINGS: PresetSettings = {
  ...OWN_SETTINGS,
  warmStart: { ...OWN_SETTINGS.warmStart, demonstrations: 0 },
};

export const serverOptions = (z: Zod): Record<'url' | 'system', z.ZodOptional<z.ZodString>> => ({
  url: z
    .string()
    .regex(
      /^(http|ws)s?:\/\/[^\s?#@,]+( *, *(http|ws)s?:\/\/[^\s?#@,]+)*$/,
      'Give an http or https address with no token, user or query in it',
    )
    .optional()
    .describe('The OpenEnv server; or AppWorld’s servers, with commas between or as `http://localhost:8000-8007`.')
    .meta(RESUMABLE),
  system: z
    .string()
    .optional()
    .describe('The system message on an outside server, in place of its usual one.')
    .meta(IGNORED_ELSEWHERE),
});

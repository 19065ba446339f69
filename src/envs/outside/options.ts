/** What the descriptors of environments on other servers share. */
import type { z } from 'zod';
import { IGNORED_ELSEWHERE } from '../../core/setting-marks';
import type { PresetSettings, Zod } from '../descriptor';
import { OWN_SETTINGS } from '../own/descriptor';
import { urlOption } from './address-options';

/** A server has no solutions to imitate. */
export const SERVER_SETTINGS: PresetSettings = {
  ...OWN_SETTINGS,
  warmStart: { ...OWN_SETTINGS.warmStart, demonstrations: 0 },
};

export const serverOptions = (z: Zod): Record<'url' | 'system', z.ZodOptional<z.ZodString>> => ({
  url: urlOption(z),
  system: z
    .string()
    .optional()
    .describe('The system message on an outside server, in place of its usual one.')
    .meta(IGNORED_ELSEWHERE),
});

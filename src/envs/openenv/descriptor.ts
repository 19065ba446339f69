import { IGNORED_ELSEWHERE } from '../../core/setting-marks';
import { describeEnvironment } from '../descriptor';
import { sessionsOption } from '../outside/address-options';
import { SERVER_SETTINGS, serverOptions } from '../outside/options';

export const openenv = describeEnvironment({
  name: 'openenv',
  summary: 'an OpenEnv server',
  options: (z) => ({
    ...serverOptions(z),
    sessions: sessionsOption(z),
    observation: z
      .string()
      .min(1)
      .optional()
      .describe('The fields of an OpenEnv observation that the model reads, as `board, metadata.hint`.')
      .meta(IGNORED_ELSEWHERE),
    // With a default, it would change the fingerprint of runs that were stored without it.
    stepErrors: z
      .enum(['fault', 'mistake'])
      .optional()
      .describe(
        'Whether an OpenEnv server that raises an error in `step` has failed, or the model has. Unset, `fault`.',
      ),
  }),
  origin: 'server',
  seating: ({ sessions }) => ({ count: sessions, separate: false }),
  presets: {},
  settings: SERVER_SETTINGS,
});

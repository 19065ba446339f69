/** Where the settings of a run on another server start from, when no preset is named. */
import type { RunConfig, Settings } from '../core/config';
import { PRESETS } from './presets';

/** A server has no solutions to imitate. */
const openenv: Settings = { ...PRESETS.own, warmStart: { ...PRESETS.own.warmStart, demonstrations: 0 } };

/** Its tasks take many turns and its documentation is long. Twice 100 s leaves AppWorld its own limit on code. */
const appworld: Settings = {
  ...openenv,
  rollout: { maxTurns: 40, maxTurnTokens: 512, maxReplyTokens: 1024, maxTokens: 8192, timeoutSeconds: 200 },
};

export const OUTSIDE_SETTINGS: Partial<Record<RunConfig['env']['name'], Settings>> = { openenv, appworld };

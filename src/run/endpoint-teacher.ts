/** A teacher behind an API. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Message } from '../core/environment';
import type { ServerAccess } from '../core/outside';
import { type Fault, isFault, type Teacher } from '../core/trajectory';
import type { EndpointClient } from '../endpoint/client';
import { endpointPlayer } from './endpoint-player';

/** The student cannot write a call that is unreadable or has no object of arguments, so what follows is of no use. */
function balks({ toolCalls = [], malformed }: Message): boolean {
  return malformed !== undefined || toolCalls.some((call) => typeof call.arguments === 'string');
}

export function endpointTeacher(
  config: RunConfig,
  dataset: Dataset,
  client: EndpointClient,
  access?: ServerAccess,
): Teacher {
  const player = endpointPlayer(config, dataset, client, access);
  return {
    async attempt(tasks, signal): Promise<(Message[] | Fault)[]> {
      const rollouts = await player.play(tasks, { temperature: 0, balks }, signal);
      // The grade that counts is that of the student's replay.
      return rollouts.map((rollout) => (isFault(rollout) ? rollout : rollout.turns.map(({ action }) => action)));
    },
    release(): void {},
  };
}

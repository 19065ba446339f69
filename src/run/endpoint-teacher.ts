/** A teacher behind an API. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Message } from '../core/environment';
import type { ServerAccess } from '../core/outside';
import { type Fault, isFault, type Teacher } from '../core/trajectory';
import type { EndpointClient } from '../endpoint/client';
import { buildForStrangers } from '../envs';
import { seatingOf } from './access';
import { type EndpointPolicy, playWithEndpoint } from './endpoint-policy';

/** The student cannot write a call that is unreadable or has no object of arguments, so what follows is of no use. */
function isUnwritable({ toolCalls = [], malformed }: Message): boolean {
  return malformed !== undefined || toolCalls.some((call) => typeof call.arguments === 'string');
}

/** `clip` is the student's, so that the teacher reads no more of a reply than the student will. */
export function endpointTeacher(
  config: RunConfig,
  dataset: Dataset,
  client: EndpointClient,
  access?: ServerAccess,
  clip?: EndpointPolicy['clip'],
): Teacher {
  const environment = buildForStrangers(config, dataset, access);
  const policy = { client, temperature: 0, clip, stopsAt: isUnwritable, seating: seatingOf(config, access) };
  return {
    async attempt(tasks, signal): Promise<(Message[] | Fault)[]> {
      const rollouts = await playWithEndpoint(tasks, environment, config.rollout, policy, signal);
      // The grade that counts is that of the student's replay.
      return rollouts.map((rollout) => (isFault(rollout) ? rollout : rollout.turns.map(({ action }) => action)));
    },
    release(): void {},
  };
}

/** The person whom the agent works for. */
import { api, defineApp } from '../api';
import { TODAY } from '../calendar';
import { appsWithLogin, passwordOf } from '../login';
import { Table } from '../world';

/** The user, who is none of the contacts. */
export const ME = 'Robin';

export type Profile = { name: string; email: string; phone: string; address: string };

export const PROFILE = new Table<Profile>('profile', (dice) => [
  {
    name: ME,
    email: 'robin@example.com',
    phone: '555-0199',
    address: `${dice.integer(1, 99)} ${dice.pick(['Alder', 'Birch', 'Cedar', 'Maple'])} Street`,
  },
]);

export const supervisor = defineApp('supervisor', "The user's profile and passwords, and the end of the task.", {
  complete_task: api({
    description: 'End the task.',
    parameters: { answer: { type: 'scalar', about: 'Only if the task asks a question.', optional: true } },
    run({ answer }, session): undefined {
      session.completed = { answer };
    },
  }),
  show_profile: api({
    description: "Show the user's profile and today's date.",
    parameters: {},
    returns: '{ name, email, phone, address, today }',
    run(_args, { world }): Profile & { today: string } {
      const { id: _id, ...profile } = PROFILE.rows(world)[0];
      return { ...profile, today: TODAY };
    },
  }),
  show_passwords: api({
    description: "Show the user's passwords.",
    parameters: {},
    returns: 'an object with a password for each app',
    run: (_args, { world }, apps) =>
      Object.fromEntries(appsWithLogin(apps).map((app) => [app, passwordOf(world, app)])),
  }),
});

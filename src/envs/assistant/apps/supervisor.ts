/** The person whom the agent works for. */
import { api, defineApp } from '../api';
import { daysFromToday, TODAY } from '../calendar';
import { appsWithLogin, passwordOf } from '../login';
import { Table, type World } from '../world';

/** The user, who is none of the contacts. */
export const ME = 'Robin';
export const MY_EMAIL = 'robin@example.com';

export type Profile = { name: string; email: string; phone: string; address: string };
export type Place = { label: string; address: string };
export type Card = { bank: string; expires: string };

/** The labels of the user's addresses. */
export const PLACES = ['home', 'work', 'cabin'] as const;

export const PROFILE = new Table<Profile>('profile', (dice) => [
  {
    name: ME,
    email: MY_EMAIL,
    phone: '555-0199',
    address: `${dice.integer(1, 99)} ${dice.pick(['Alder', 'Birch', 'Cedar', 'Maple'])} Street`,
  },
]);

/** The address of `home` is in the profile. */
const OTHER_PLACES = new Table<Place>('place', (dice) =>
  PLACES.slice(1).map((label) => ({
    label,
    address: `${dice.integer(1, 99)} ${dice.pick(['Mill', 'Quarry', 'Lake', 'Station'])} Road`,
  })),
);

/** Only one has not expired. */
export const CARDS = new Table<Card>('card', (dice) => {
  const days = dice.sample([-dice.integer(1, 60), -dice.integer(61, 700), dice.integer(30, 900)], 3);
  return ['Northbank', 'Meridian', 'Unity'].map((bank, index) => ({ bank, expires: daysFromToday(days[index]) }));
});

function placesOf(world: World): Place[] {
  const others = OTHER_PLACES.rows(world).map(({ label, address }) => ({ label, address }));
  return [{ label: PLACES[0], address: PROFILE.rows(world)[0].address }, ...others];
}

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
  list_addresses: api({
    description: "List the user's addresses.",
    parameters: {},
    returns: 'an array of { label, address }',
    run: (_args, { world }) => placesOf(world),
  }),
  list_cards: api({
    description: "List the user's payment cards.",
    parameters: {},
    returns: 'an array of { id, bank, expires }',
    run: (_args, { world }) => CARDS.rows(world),
  }),
});

/** A library of songs, playlists of them, and artists to follow. A playlist exists while a song is on it. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import type { Dice } from '../dice';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { brief } from '../parameters';
import { ARTISTS } from '../words';
import { Table } from '../world';

export type Song = { title: string; artist: string; plays: number };
export type SavedSong = { song: number; playlist: string };
export type Follow = { artist: string };

const MOODS = ['Quiet', 'Golden', 'Restless', 'Paper', 'Electric', 'Slow', 'Northern', 'Hollow'];
const SCENES = ['River', 'Morning', 'Streets', 'Lanterns', 'Summer', 'Signals', 'Garden', 'Tide'];

export function drawSong(dice: Dice): Song {
  return { title: `${dice.pick(MOODS)} ${dice.pick(SCENES)}`, artist: dice.pick(ARTISTS), plays: dice.integer(0, 60) };
}

export const SONGS = new Table<Song>('song', (dice) => dice.many(4, 7, drawSong));
export const SAVED_SONGS = new Table<SavedSong>('saved song', (dice) =>
  dice.sample([1, 2, 3, 4], 2).map((song) => ({ song, playlist: dice.pick(['running', 'sleep', 'driving']) })),
);
export const FOLLOWS = new Table<Follow>('follow', (dice) => dice.sample(ARTISTS, 3).map((artist) => ({ artist })));

export const music = defineApp('music', 'Songs, playlists and artists.', {
  login: loginTo('music'),
  list_songs: api({
    description: 'List songs.',
    parameters: { page: PAGE },
    returns: 'an array of { id, title, artist, plays }',
    run: ({ page }, { world }) => pageOf(SONGS.rows(world), page),
  }),
  save_song: api({
    description: 'Save it.',
    parameters: {
      id: { type: 'integer', about: "The song's id.", synonyms: ['song', 'track', 'tune'] },
      playlist: { type: 'string', about: 'The playlist to put it on. A new name makes a new one.' },
    },
    run({ id, playlist }, { world }): undefined {
      const song = SONGS.get(world, id).id;
      const saved = SAVED_SONGS.rows(world).some((other) => other.song === song && other.playlist === playlist);
      if (!saved) SAVED_SONGS.add(world, { song, playlist });
    },
  }),
  follow_artist: api({
    description: 'Follow.',
    parameters: { artist: { type: 'string', about: "The artist's name.", synonyms: ['band', 'singer', 'performer'] } },
    run({ artist }, { world }): undefined {
      if (!ARTISTS.includes(artist)) throw new ApiError(`no artist is named "${brief(artist)}".`);
      if (!FOLLOWS.rows(world).some((other) => other.artist === artist)) FOLLOWS.add(world, { artist });
    },
  }),
});

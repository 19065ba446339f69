/** A library of songs, playlists of them, and artists to follow. A playlist exists while a song is on it. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import type { Dice } from '../dice';
import { equals, mentions, tally } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { brief } from '../parameters';
import { requireRange, requireText } from '../refusals';
import { ARTISTS } from '../words';
import { type Row, Table, type World } from '../world';

export type Song = { title: string; artist: string; plays: number };
export type SavedSong = { song: number; playlist: string };
export type Follow = { artist: string };
export type Rating = { song: number; stars: number };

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

const RATINGS = new Table<Rating>('rating', (dice) =>
  dice.sample([1, 2, 3, 4], 2).map((song) => ({ song, stars: dice.integer(1, 5) })),
);

const SONG_ID = { type: 'integer', about: "The song's id.", synonyms: ['id', 'song', 'song_id'] } as const;
const PLAYLIST = {
  type: 'string',
  about: "The playlist's name.",
  synonyms: ['playlist', 'list', 'collection'],
} as const;

function entriesOf(world: World, playlist: string): Row<SavedSong>[] {
  const entries = SAVED_SONGS.rows(world).filter((entry) => entry.playlist === playlist);
  if (entries.length === 0) throw new ApiError(`no playlist is named "${brief(playlist)}". See list_playlists.`);
  return entries;
}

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
  unfollow_artist: api({
    description: 'Stop following an artist.',
    parameters: { artist: { type: 'string', about: "The artist's name.", synonyms: ['artist', 'name', 'act'] } },
    run({ artist }, { world }): undefined {
      const follow = FOLLOWS.find(world, { artist });
      if (!follow) throw new ApiError(`the user does not follow "${brief(artist)}". See list_followed.`);
      FOLLOWS.remove(world, follow.id);
    },
  }),
  list_followed: api({
    description: 'List the artists whom the user follows.',
    parameters: { page: PAGE },
    returns: 'an array of names',
    run: ({ page }, { world }) => pageOf(FOLLOWS.rows(world), page).map(({ artist }) => artist),
  }),
  search_songs: api({
    description: 'Find songs by title or artist.',
    parameters: {
      query: { type: 'string', about: 'Part of the title.', optional: true },
      artist: { type: 'string', about: "The artist's name.", optional: true },
      page: PAGE,
    },
    returns: 'an array of { id, title, artist, plays }',
    run({ query, artist, page }, { world }): Row<Song>[] {
      const found = SONGS.rows(world).filter((song) => mentions(query, song.title) && equals(artist, song.artist));
      return pageOf(found, page);
    },
  }),
  show_song: api({
    description: 'Show a song, with its rating and playlists.',
    parameters: { id: SONG_ID },
    returns: '{ id, title, artist, plays, stars, playlists }, where stars is null if it is not rated',
    run: ({ id }, { world }) => ({
      ...SONGS.get(world, id),
      stars: RATINGS.find(world, { song: id })?.stars ?? null,
      playlists: SAVED_SONGS.rows(world).flatMap(({ song, playlist }) => (song === id ? [playlist] : [])),
    }),
  }),
  rate_song: api({
    description: 'Rate a song, or change its rating.',
    parameters: { id: SONG_ID, stars: { type: 'integer', about: 'From 1 to 5.' } },
    run({ id, stars }, { world }): undefined {
      requireRange('stars', stars, 1, 5);
      const rating = RATINGS.find(world, { song: SONGS.get(world, id).id });
      if (rating) RATINGS.update(world, rating.id, { stars });
      else RATINGS.add(world, { song: id, stars });
    },
  }),
  list_playlists: api({
    description: 'List playlists.',
    parameters: { page: PAGE },
    returns: 'an array of { name, count }, with the count of songs',
    run: ({ page }, { world }) => pageOf(tally(SAVED_SONGS.rows(world).map(({ playlist }) => playlist)), page),
  }),
  show_playlist: api({
    description: 'List the songs on a playlist.',
    parameters: { playlist: PLAYLIST, page: PAGE },
    returns: 'an array of { id, title, artist, plays }',
    run: ({ playlist, page }, { world }) =>
      pageOf(entriesOf(world, playlist), page).map(({ song }) => SONGS.get(world, song)),
  }),
  unsave_song: api({
    description: 'Take a song off a playlist.',
    parameters: { id: SONG_ID, playlist: PLAYLIST },
    run({ id, playlist }, { world }): undefined {
      const entry = entriesOf(world, playlist).find(({ song }) => song === id);
      if (!entry) throw new ApiError(`song ${id} is not on that playlist. See show_playlist.`);
      SAVED_SONGS.remove(world, entry.id);
    },
  }),
  rename_playlist: api({
    description: 'Rename a playlist.',
    parameters: { playlist: PLAYLIST, name: { type: 'string', about: 'Its new name, which no playlist has.' } },
    run({ playlist, name }, { world }): undefined {
      requireText('name', name);
      if (SAVED_SONGS.find(world, { playlist: name })) throw new ApiError(`the name "${brief(name)}" is taken.`);
      for (const { id } of entriesOf(world, playlist)) SAVED_SONGS.update(world, id, { playlist: name });
    },
  }),
  delete_playlist: api({
    description: 'Delete a playlist. Its songs stay in the library.',
    parameters: { playlist: PLAYLIST },
    run({ playlist }, { world }): undefined {
      for (const { id } of entriesOf(world, playlist)) SAVED_SONGS.remove(world, id);
    },
  }),
});

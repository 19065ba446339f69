/** Wider scenarios about songs and playlists. */
import { MESSAGES, type TextMessage } from '../../apps/messages';
import { drawSong, SAVED_SONGS, SONGS, type Song } from '../../apps/music';
import { ME } from '../../apps/supervisor';
import type { Review } from '../../review';
import { scenario } from '../../scenario';
import { ARTISTS, PEOPLE, TOPICS } from '../../words';
import type { Row, World } from '../../world';
import { overAPage, plantMessages, plantSongs } from './plant';
import { PLAYLISTS } from './words';

function save(world: World, songs: readonly Row<Song>[], playlist: string): void {
  for (const { id } of songs) SAVED_SONGS.add(world, { song: id, playlist });
}

function songsAtStart(world: World, playlists: readonly string[]): Row<Song>[] {
  const entries = SAVED_SONGS.atStart(world).filter(({ playlist }) => playlists.includes(playlist));
  return SONGS.atStart(world).filter(({ id }) => entries.some(({ song }) => song === id));
}

/** The songs are on `playlist`, and nothing else is on it or on those `emptied`. */
function expectPlaylist(review: Review, playlist: string, songs: readonly Row<Song>[], emptied: string[] = []): void {
  review.holds(
    'the playlist has the right songs',
    SAVED_SONGS,
    (entry) => [playlist, ...emptied].includes(entry.playlist),
    songs.map(({ id }) => ({ song: id, playlist })),
  );
}

function tipFor({ title, artist }: Song): string {
  return `You should hear "${title}" by ${artist}.`;
}

export const prunePlaylist = scenario({
  name: 'prune-playlist',
  difficulty: 2,
  loggedOut: true,
  draw: (dice) => ({ playlist: dice.pick(PLAYLISTS), plays: dice.integer(10, 30) }),
  wordings: ({ playlist, plays }) => [
    `Take the songs with fewer than ${plays} plays off my playlist "${playlist}".`,
    `On the playlist "${playlist}", keep only the songs that I have played at least ${plays} times.`,
    `Trim the playlist "${playlist}": remove each song played under ${plays} times.`,
  ],
  arrange(world, { playlist, plays }, dice): void {
    const songs = plantSongs(world, dice, [{ plays }, { plays: plays - 1 }, ...overAPage(dice, () => ({}))]);
    save(world, songs, playlist);
    save(
      world,
      songs.filter((song) => song.plays === plays - 1),
      dice.pickOther(PLAYLISTS, playlist),
    );
  },
  program: ({ playlist, plays }, { call, all }) => [
    `for (const s of ${all('show_playlist', { playlist })})`,
    `  if (s.plays < ${plays}) ${call('unsave_song', { id: 's.id', playlist })}`,
  ],
  goals(review, { playlist, plays }): void {
    expectPlaylist(
      review,
      playlist,
      songsAtStart(review.world, [playlist]).filter((song) => song.plays >= plays),
    );
  },
});

export const mergePlaylists = scenario({
  name: 'merge-playlists',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw(dice): { source: string; target: string } {
    const [source, target] = dice.sample(PLAYLISTS, 2);
    return { source, target };
  },
  wordings: ({ source, target }) => [
    `Merge my playlist "${source}" into "${target}", so that only the second is left.`,
    `Put all the songs of the playlist "${source}" on "${target}", then delete "${source}".`,
    `I no longer want a playlist "${source}". Move its songs to the playlist "${target}".`,
  ],
  arrange(world, { source, target }, dice): void {
    const songs = plantSongs(
      world,
      dice,
      dice.many(34, 38, () => ({})),
    );
    save(world, songs.slice(3), source);
    save(world, songs.slice(0, 6), target);
  },
  program: ({ source, target }, { call, all }) => [
    `for (const s of ${all('show_playlist', { playlist: source })}) ${call('save_song', { id: 's.id', playlist: target })}`,
    call('delete_playlist', { playlist: source }),
  ],
  goals(review, { source, target }): void {
    expectPlaylist(review, target, songsAtStart(review.world, [source, target]), [source]);
  },
});

export const topSong = scenario({
  name: 'top-song',
  difficulty: 1,
  challenge: true,
  question: true,
  draw: (dice) => ({ artist: dice.pick(ARTISTS) }),
  wordings: ({ artist }) => [
    `Which song by ${artist} have I played most? Answer with its title alone.`,
    `Give me just the title of my most played ${artist} song.`,
    `Of the songs by ${artist}, which has the most plays? Answer with only the title.`,
  ],
  arrange(world, { artist }, dice): void {
    const own = dice
      .sample(TOPICS, 4)
      .map((topic, index) => ({ artist, title: `After the ${topic}`, plays: 70 + 7 * index }));
    plantSongs(world, dice, [
      ...own,
      { artist: dice.pickOther(ARTISTS, artist), plays: 120 },
      ...overAPage(dice, () => ({})),
    ]);
  },
  program: ({ artist }, { all }) => [
    `const answer = ${all('search_songs', { artist })}.sort((a, b) => b.plays - a.plays)[0].title`,
  ],
  goals(review, { artist }): void {
    const songs = SONGS.atStart(review.world).filter((song) => song.artist === artist);
    review.answered(songs.reduce((top, song) => (song.plays > top.plays ? song : top)).title);
  },
});

export const saveRecommended = scenario({
  name: 'save-recommended',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), playlist: dice.pick(PLAYLISTS) }),
  wordings: ({ friend, playlist }) => [
    `Make a playlist "${playlist}" of the songs that ${friend} recommended to me in messages.`,
    `${friend} has messaged me some song tips. Put those songs on a new playlist, "${playlist}".`,
    `Find the songs that ${friend} told me to hear in our messages, and save them to the playlist "${playlist}".`,
  ],
  arrange(world, { friend }, dice): void {
    const songs = dice.sample(TOPICS, 5).map((topic) => ({ ...drawSong(dice), title: `Before the ${topic}` }));
    const covers = songs.map(({ title, artist }) => ({ title, artist: dice.pickOther(ARTISTS, artist) }));
    plantSongs(world, dice, [...songs, ...covers, ...overAPage(dice, () => ({}))]);
    const [mine, anothers, ...theirs] = songs.map(tipFor);
    plantMessages(world, dice, [
      { from: ME, to: friend, text: mine },
      { from: dice.pickOther(PEOPLE, friend), to: ME, text: anothers },
      ...theirs.map((text): Partial<TextMessage> => ({ from: friend, to: ME, text })),
      { from: friend, to: ME },
    ]);
  },
  program: ({ friend, playlist }, { call, all }) => [
    `for (const m of ${all('search_messages', { from: friend })}) {`,
    '  const [, title, artist] = m.text.match(/"(.+)" by (\\w+)/) ?? []',
    '  if (!title) continue',
    `  const [song] = ${call('search_songs', { query: 'title', artist: 'artist' })}`,
    `  ${call('save_song', { id: 'song.id', playlist })}`,
    '}',
  ],
  goals(review, { friend, playlist }): void {
    const tips = MESSAGES.atStart(review.world).flatMap(({ from, text }) => (from === friend ? [text] : []));
    expectPlaylist(
      review,
      playlist,
      SONGS.atStart(review.world).filter((song) => tips.includes(tipFor(song))),
    );
  },
});

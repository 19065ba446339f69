/** Core scenarios that save songs. */
import { drawSong, SAVED_SONGS, SONGS, type Song } from '../../apps/music';
import type { Dice } from '../../dice';
import type { Review } from '../../review';
import { scenario, type Writer } from '../../scenario';
import { AMOUNTS, ARTISTS } from '../../words';
import type { World } from '../../world';

function plant(world: World, dice: Dice, songs: Partial<Song>[]): void {
  for (const fields of dice.sample(songs, songs.length)) SONGS.add(world, { ...drawSong(dice), ...fields });
}

function saveIf(condition: string, { call, rules }: Writer): string[] {
  const save = call('save_song', { id: 's.id', playlist: rules.playlist });
  return [`for (const s of apis.music.list_songs()) if (${condition}) ${save}`];
}

function expectSaved(review: Review, chosen: (song: Song) => boolean, playlist: string): void {
  for (const { id } of SONGS.atStart(review.world).filter(chosen)) {
    review.added(`song ${id} is saved`, SAVED_SONGS, { song: id }, { playlist });
  }
}

export const saveArtist = scenario({
  name: 'save-artist',
  difficulty: 2,
  draw: (dice) => ({ artist: dice.pick(ARTISTS) }),
  wordings: ({ artist }) => [
    `Save every song by ${artist}.`,
    `Save the songs of ${artist}.`,
    `Keep all songs by ${artist}.`,
    `Put the songs by ${artist} on my playlist.`,
    `Add every ${artist} song to my playlist.`,
    `I like ${artist}. Save their songs.`,
  ],
  arrange(world, { artist }, dice): void {
    plant(world, dice, [{ artist }, { artist }, { artist: dice.pickOther(ARTISTS, artist) }]);
  },
  program: ({ artist }, writer) => saveIf(`s.artist === ${artist}`, writer),
  goals: (review, { artist }, { playlist }) => expectSaved(review, (song) => song.artist === artist, playlist),
});

export const savePlayed = scenario({
  name: 'save-played',
  difficulty: 2,
  challenge: true,
  draw: (dice) => ({ plays: dice.pick(AMOUNTS) }),
  wordings: ({ plays }) => [
    `Save every song with over ${plays} plays.`,
    `Save the songs played more than ${plays} times.`,
    `Keep all songs above ${plays} plays.`,
    `Put the songs over ${plays} plays on my playlist.`,
    `Add every song above ${plays} plays to my playlist.`,
    `I like songs with more than ${plays} plays. Save them.`,
  ],
  arrange(world, { plays }, dice): void {
    plant(world, dice, [{ plays: plays + 1 }, { plays: plays + dice.integer(2, 40) }, { plays }]);
  },
  program: ({ plays }, writer) => saveIf(`s.plays > ${plays}`, writer),
  goals: (review, { plays }, { playlist }) => expectSaved(review, (song) => song.plays > plays, playlist),
});

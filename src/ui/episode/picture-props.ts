import type { Transcript } from '../../core/events';

export interface PictureProps {
  /** All of one task. */
  episodes: { title: string; transcript: Transcript }[];
}

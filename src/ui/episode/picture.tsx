/** Episodes drawn in their world, where the environment has a drawing. Each drawing is fetched only when it is shown. */
import type { ComponentType, JSX } from 'preact';
import { Notice } from '../notice';
import { useAnswer } from '../state/use-answer';
import type { PictureProps } from './picture-props';

const PICTURES: Record<string, () => Promise<ComponentType<PictureProps>>> = {
  household: async () => (await import('../household/house-replay')).HouseReplay,
};

export const hasPicture = (environment = ''): boolean => Object.hasOwn(PICTURES, environment);

export function Picture({ environment, episodes }: PictureProps & { environment?: string }): JSX.Element | null {
  const { value: Drawing, error } = useAnswer(hasPicture(environment) ? environment : undefined, (name) =>
    PICTURES[name](),
  );
  if (error) return <Notice kind="error">The drawing could not be loaded ({error}). Reload the page.</Notice>;
  return Drawing ? <Drawing key={episodes[0].transcript.task} episodes={episodes} /> : null;
}

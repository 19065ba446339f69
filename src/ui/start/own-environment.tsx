import type { JSX } from 'preact';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { useAnswer } from '../state/use-answer';

/** The editor and its examples are fetched only for the job that has them. */
export function OwnEnvironment(props: PageProps): JSX.Element | null {
  const { value: loaded, error } = useAnswer('editor', () => import('../own/editor'));
  if (error) return <Notice kind="error">The editor could not be loaded ({error}). Reload the page.</Notice>;
  return loaded ? <loaded.Editor {...props} /> : null;
}

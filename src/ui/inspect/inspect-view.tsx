import type { JSX } from 'preact';
import type { PageProps } from '../state/controller';
import { episodesOf } from '../state/episodes';
import { Steps } from './steps';

export function InspectView(props: PageProps): JSX.Element {
  const { run, route } = props.state;
  const go = (item: string): void => props.controller.go('inspect', item);
  if (run && run.episodeKeys.length > 0)
    return <Steps key={run.id} run={run} item={route.item} onChoose={go} {...episodesOf({ ...props, run })} />;
  return (
    <>
      <h1>Open up a step</h1>
      <p>
        Every episode of a run can be read here, with its checks, its advantage and its tokens. There is none yet:{' '}
        <a href={props.controller.href('train')}>train an agent</a> first.
      </p>
    </>
  );
}

import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { SHIPPED_AGENT } from '../../platform/shipped-agent';
import { isFromHub } from '../format';
import { nameAmong, versionOf } from '../jobs';
import { MissingModel } from '../runs/missing-model';
import { Select } from '../select';
import { lastChat } from '../state/bookmarks';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { modelOnShow } from '../state/page-state';
import { useKept } from '../state/use-kept';
import { agreedFor, Consent } from '../try/consent';
import { connectChat } from '../workers/workers';
import type { ChatAgent } from './agents';
import { Composer } from './composer';
import { Rounds } from './rounds';
import { ShippedChat } from './shipped-chat';

const LATEST = 'latest';

/** With the run on show or, with none, with the untrained model of the first screen's job. */
function OwnChat(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const { run, runs, draft } = state;
  const name = run ? `run/${run.id}/chat` : `job/${draft.preset}/chat`;
  const checkpoints = runs.find(({ id }) => id === run?.id)?.checkpoints ?? [];
  const [wanted, setWanted] = useKept(kept(`${name}/checkpoint`, LATEST));
  // A run keeps only some of its checkpoints.
  const chosen = checkpoints.find((each) => String(each) === wanted);
  const step = chosen ?? checkpoints.at(-1);
  const agent: ChatAgent = {
    name,
    version: run?.config.model ?? String(versionOf(draft)),
    trained: step === undefined ? undefined : { step, title: `Trained, step ${step}` },
    connect: (signal) => connectChat(controller.page.manager, run?.id ?? draft, signal, agreedFor(props)),
  };
  const model = modelOnShow(state);
  return (
    <>
      <h1>Chat</h1>
      <p>
        Give the agent a task in your own words, and see each call that it makes to its real tools.{' '}
        {run
          ? `The run “${nameAmong(runs, run.id)}” answers beside the untrained model.`
          : 'The agent is untrained. Train it or open a run, and the two answer side by side.'}
        {model && isFromHub(model) && ` A message downloads ${model} from Hugging Face, unless this browser has it.`}{' '}
        You can also <a href={controller.href('chat', SHIPPED_AGENT.item)}>ask a real model that we trained</a>.
      </p>
      {run && <MissingModel key={run.id} id={run.id} model={run.config.model} controller={controller} />}
      <Rounds agent={agent} />
      <Consent {...props}>
        <Composer key={`${name} ${agent.version}`} agent={agent} remembers>
          {step !== undefined && (
            <Select
              label="Checkpoint"
              value={String(chosen ?? LATEST)}
              options={[[LATEST, 'The latest'], ...checkpoints.map((each) => [String(each), `Step ${each}`] as const)]}
              onChange={setWanted}
            />
          )}
        </Composer>
      </Consent>
    </>
  );
}

export function ChatView(props: PageProps): JSX.Element {
  const { route, run } = props.state;
  useEffect(() => void lastChat(run?.id).set(route.item), [route.item]);
  return route.item === SHIPPED_AGENT.item ? <ShippedChat {...props} /> : <OwnChat {...props} />;
}

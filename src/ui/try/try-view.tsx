import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { SPLITS, type Split } from '../../core/environment';
import { derive } from '../../core/seed';
import { readsDatabases } from '../../settings/data-needs';
import { isFromHub } from '../format';
import { environmentOf, nameAmong, usesDatabases, versionOf } from '../jobs';
import { Notice } from '../notice';
import { MissingModel } from '../runs/missing-model';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { allowedEndpoint } from '../state/endpoint';
import { kept } from '../state/kept';
import { modelOnShow } from '../state/page-state';
import { useAnswer } from '../state/use-answer';
import { useKept } from '../state/use-kept';
import { connectStage, type StageConnection } from '../workers/workers';
import { agreedFor, Consent } from './consent';
import { afterMoves } from './moves';
import { Rehearsal } from './rehearsal';

function TaskChoice(props: PageProps & { stage: StageConnection; downloads: boolean }): JSX.Element {
  const { stage, state, controller } = props;
  const { fork, run, runs } = state;
  const owner = run ? `run/${run.id}` : `job/${state.draft.preset}`;
  const [split, setSplit] = useKept(kept<Split>(`${owner}/split`, 'dev'));
  const [chosen, choose] = useKept(kept(`${owner}/task`, ''));
  const { value: tasks, error } = useAnswer(split, () => stage.call((remote) => remote.tasks(split)));
  const label = tasks?.find(({ id }) => id === chosen) ?? tasks?.[0];
  const task = fork?.task ?? label?.id;
  const leaveFork = (): void => controller.setFork(undefined);
  return (
    <>
      <div class="card row controls">
        {fork ? (
          <button type="button" onClick={leaveFork}>
            Leave this fork, and choose a task
          </button>
        ) : (
          <>
            <Select
              label="Split"
              value={split}
              options={SPLITS.map((name) => [name, name])}
              onChange={(name) => setSplit(name as Split)}
            />
            <div class="grow">
              <Select
                label="Task"
                value={label?.id ?? ''}
                options={(tasks ?? []).map(({ id, text }) => [id, text.slice(0, 140)])}
                onChange={choose}
              />
            </div>
          </>
        )}
      </div>
      {error && <Notice kind="error">{error}</Notice>}
      {!fork && tasks?.length === 0 && <p>This job has no {split} tasks.</p>}
      {task !== undefined && (
        <Rehearsal
          key={fork ?? task}
          name={fork ? `${owner}/fork/${derive(0, JSON.stringify(fork))}` : `${owner}/task/${task}`}
          version={run ? 0 : versionOf(state.draft)}
          stage={stage}
          task={task}
          text={fork ? undefined : label?.text}
          fork={fork}
          downloads={props.downloads}
          environment={environmentOf(run?.plan ?? state.draft)?.name}
          queries={run ? readsDatabases(run.config) : usesDatabases(state.draft)}
          checkpoints={runs.find(({ id }) => id === run?.id)?.checkpoints ?? []}
        />
      )}
    </>
  );
}

export function TryView(props: PageProps): JSX.Element {
  const { run, runs, draft } = props.state;
  const [endpoint] = useKept(allowedEndpoint);
  const job = useMemo(() => ({}), [run ? `${run.id} ${run.config.model}` : draft, endpoint]);
  // A stage for the run on show or, with none, for the first screen's job. It ends with the view, or with its last move.
  const { value: stage, error } = useAnswer(job, (_job, signal) =>
    connectStage(props.controller.page.manager, run?.id ?? draft, afterMoves(signal), agreedFor(props)),
  );
  const model = modelOnShow(props.state);
  const downloads = model !== undefined && isFromHub(model);
  const unstated = environmentOf(run?.plan ?? draft)?.unstated;
  return (
    <>
      <h1>Try it</h1>
      <p>
        Do a task yourself with the agent’s tools, hand it to the agent at any turn, or fork a turn and change it.{' '}
        {run ? `The agent is from the run “${nameAmong(runs, run.id)}”.` : 'The agent is untrained.'}
        {downloads && ` Playing downloads ${model} from Hugging Face, unless this browser has it.`}
      </p>
      {unstated && <p>{unstated}</p>}
      {error && <Notice kind="error">{error}</Notice>}
      {run && <MissingModel key={run.id} id={run.id} model={run.config.model} controller={props.controller} />}
      <Consent {...props}>{stage && <TaskChoice stage={stage} downloads={downloads} {...props} />}</Consent>
    </>
  );
}

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { SPLITS, type Split } from '../../core/environment';
import { readsDatabases } from '../../settings/data-needs';
import { isFromHub } from '../format';
import { runName, usesDatabases } from '../jobs';
import { Notice } from '../notice';
import { MissingModel } from '../runs/missing-model';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { hubToken } from '../state/hub-token';
import { serverIn } from '../state/server';
import { useAnswer } from '../state/use-answer';
import { connectStage, type StageConnection } from '../workers/workers';
import { OutsideServer } from './outside-server';
import { OwnCode } from './own-code';
import { Rehearsal } from './rehearsal';

function TaskChoice(props: PageProps & { stage: StageConnection; downloads: boolean }): JSX.Element {
  const { stage, state, controller } = props;
  const { fork, run, runs } = state;
  const [split, setSplit] = useState<Split>('dev');
  const [chosen, choose] = useState<string>();
  const { value: tasks, error } = useAnswer(split, () => stage.call((remote) => remote.tasks(split)));
  const label = tasks?.find(({ id }) => id === chosen) ?? tasks?.[0];
  const task = fork?.task ?? label?.id;
  const leaveFork = (): void => controller.page.set({ fork: undefined });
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
          stage={stage}
          task={task}
          text={fork ? undefined : label?.text}
          fork={fork}
          downloads={props.downloads}
          queries={run ? readsDatabases(run.config) : usesDatabases(state.draft)}
          checkpoints={runs.find(({ id }) => id === run?.id)?.checkpoints ?? []}
        />
      )}
    </>
  );
}

export function TryView(props: PageProps): JSX.Element {
  const { run, runs, draft, about } = props.state;
  const server = serverIn(run?.settings ?? draft.settings);
  const [allowed, allow] = useState<string>();
  // A stage for the run on show or, with none, for the first screen's job. It ends when the view does.
  const { value: stage, error } = useAnswer(run ? `${run.id} ${run.config.model}` : draft, (_of, signal) =>
    connectStage(props.controller.page.manager, run?.id ?? draft, signal, hubToken.value, server),
  );
  const model =
    run?.config.model ?? (draft.folder ? 'local:' : draft.settings.model || about?.presets[draft.preset].model);
  const downloads = model !== undefined && isFromHub(model);
  const source = run ? run.config.env.source : draft.source;
  const choice =
    stage &&
    (server !== undefined && server !== allowed ? (
      <OutsideServer address={server} onAllow={() => allow(server)} />
    ) : (
      <TaskChoice stage={stage} downloads={downloads} {...props} />
    ));
  return (
    <>
      <h1>Try it</h1>
      <p>
        Do a task yourself with the agent’s tools, hand it to the agent at any turn, or fork a turn and change it.{' '}
        {run
          ? `The agent is from the run “${runName(runs.find(({ id }) => id === run.id))}”.`
          : 'The agent is untrained.'}
        {downloads && ` Playing downloads ${model} from Hugging Face, unless this browser has it.`}
      </p>
      {error && <Notice kind="error">{error}</Notice>}
      {run && <MissingModel key={run.id} id={run.id} model={run.config.model} controller={props.controller} />}
      {source === undefined ? choice : <OwnCode source={source}>{choice}</OwnCode>}
    </>
  );
}

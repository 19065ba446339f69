import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Transcript } from '../../core/events';
import { JOBS } from '../../settings/presets';
import { Episode, Grade, Task } from '../episode/episode';
import { hasPicture, Picture } from '../episode/picture';
import { DataPicker } from '../form/data-picker';
import { KeyField } from '../form/key-field';
import { ModelPicker } from '../form/model-picker';
import { SettingsForm } from '../form/settings-form';
import { downloadsFor, environmentOf, takesOwnInputs, usesDatabases } from '../jobs';
import { Notice } from '../notice';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { endpointIn } from '../state/endpoint';
import { serverIn } from '../state/server';
import { useProblems } from '../state/use-problems';
import type { Draft } from '../workers/draft';
import { ChangedSettings } from './changed-settings';
import { LazyPart } from './lazy-part';
import recorded from './recorded.json';
import { ShippedOffer } from './shipped-offer';

/** What the bundled models really do before training. A test plays these again, and fails if they differ. */
const ATTEMPTS = recorded as Record<string, Transcript | undefined>;

const usualModel = ({ preset }: Draft): string => JOBS[preset].settings.model;

function OwnData(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const { draft } = state;
  if (usesDatabases(draft)) return <LazyPart name="data picker" {...props} />;
  if (environmentOf(draft)?.takesRows) return <LazyPart name="picker of tasks" {...props} />;
  return (
    <DataPicker
      files={draft.data}
      onChange={(data) => controller.edit({ data })}
      count={(files) => controller.page.ask((manager) => manager.count(files, draft.settings.columns))}
    />
  );
}

/** An id, or the files of a folder. */
function chooseModel({ state: { draft }, controller }: PageProps, model: string | File[]): void {
  // A revision belongs to the model that it was given with.
  const { model: _model, revision: _revision, ...settings } = draft.settings;
  if (typeof model !== 'string') controller.edit({ settings, folder: model });
  else
    controller.edit({ settings: model === usualModel(draft) ? settings : { ...settings, model }, folder: undefined });
}

function OwnInputs({ withData, ...props }: PageProps & { withData: boolean }): JSX.Element {
  const { draft } = props.state;
  return (
    <div class="card stack">
      <ModelPicker
        model={draft.folder ?? draft.settings.model ?? usualModel(draft)}
        onChange={(model) => chooseModel(props, model)}
      />
      {withData && <OwnData {...props} />}
    </div>
  );
}

interface AttemptProps {
  environment: string;
  transcript: Transcript;
  changed: boolean;
}

function Attempt({ environment, transcript, changed }: AttemptProps): JSX.Element {
  const title = 'The untrained agent';
  return (
    <div class="card stack">
      <p class="eyebrow">An unseen task that it fails</p>
      <Task transcript={transcript} />
      {hasPicture(environment) ? (
        <>
          <Picture environment={environment} episodes={[{ title, transcript }]} />
          <Grade transcript={transcript} />
        </>
      ) : (
        <Episode title={title} transcript={transcript} />
      )}
      <p class="hint">
        Recorded from the model that comes with this page{changed && ', with the job’s usual settings'}.
      </p>
    </div>
  );
}

export function FirstScreen(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const { draft, about, hide, errors, activity } = state;
  const job = JOBS[draft.preset];
  const [ownEnvironment, ownInputs] = [job.environment.origin === 'file', takesOwnInputs(draft.preset)];
  // An environment's presets share a model, and so the attempt that was recorded for the first.
  const attempt = ATTEMPTS[Object.keys(job.environment.presets)[0]];
  const model = draft.settings.model?.trim() || usualModel(draft);
  const fetches = downloadsFor(draft.folder ? undefined : model, draft.settings['teacher.model']?.trim());
  const endpoint = endpointIn(draft.settings, environmentOf(draft));
  const server = serverIn(draft.settings);
  // For her own environment, the address is only that of its tools.
  const remote = server !== undefined && environmentOf(draft)?.origin !== 'file';
  const receivers = [server, endpoint].filter(Boolean).join(' and ');
  // Files that were picked stay in sight, so that they can be removed.
  const takesFiles =
    draft.settings['warmStart.source']?.trim() === 'chats' || usesDatabases(draft) || draft.data.length > 0;

  const problems = useProblems(controller, draft);

  // Some eighty fields are too many to draw again at every event while they are folded away.
  const [asked, setAsked] = useState(false);

  // The focus went to the run, which is gone after a reset or a failed start.
  const train = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (errors.form || (state.runs.length > 0 && document.activeElement === document.body)) train.current?.focus();
  }, [errors.form]);

  const submit = (event: Event): void => {
    event.preventDefault();
    controller.training.start(draft);
  };
  return (
    <form class="stack roomy" aria-label="New run" onSubmit={submit}>
      <div class="hero">
        <h1>Teach a small language model one job by trial and reward, right here in your browser.</h1>
        <div class={ownEnvironment ? 'example stack' : 'example'}>
          {remote && (
            <p class="card">
              The environment is the server at <code>{server}</code>. It sets the tasks and gives the rewards.
            </p>
          )}
          {ownEnvironment && !remote && <LazyPart name="editor" {...props} />}
          {ownInputs && <OwnInputs key={draft.preset} {...props} withData={!ownEnvironment || !remote || takesFiles} />}
          {!ownInputs && takesFiles && (
            <div class="card stack">
              <OwnData {...props} />
            </div>
          )}
          {attempt && !takesFiles && !server && (
            <Attempt
              environment={job.environment.name}
              transcript={attempt}
              changed={Object.keys(draft.settings).some((path) => /^(model|env|rollout)/.test(path))}
            />
          )}
        </div>
        <div class="go stack">
          {errors.form && <Notice kind="error">{errors.form}</Notice>}
          {endpoint && <KeyField address={endpoint} keys={controller.training.keys} />}
          <div class="row">
            <button ref={train} type="submit" class="primary large" aria-disabled={activity !== 'idle'}>
              {activity === 'idle' ? 'Train' : 'Preparing…'}
            </button>
            <p class="hint">
              {fetches ? `This downloads ${fetches}. ` : 'Nothing to install. '}
              {receivers ? `Train will send episodes, with the data in them, to ${receivers}.` : 'Nothing is uploaded.'}
            </p>
          </div>
          <ChangedSettings {...props} problems={problems} />
        </div>
        <div class="job stack">
          {!hide.includes('job') && (
            <Select
              label="Job"
              value={draft.preset}
              options={Object.entries(JOBS).map(([name, { label }]) => [name, label])}
              onChange={(preset) => controller.chooseJob(preset)}
            />
          )}
          {!remote && <p class="hint">{job.about}</p>}
          {job.sizes?.some(([name]) => name === model) && !hide.includes('settings') && !hide.includes('model') && (
            <Select
              label="Model size"
              value={model}
              options={job.sizes}
              onChange={(size) => chooseModel(props, size)}
            />
          )}
          {!hide.includes('chat') && <ShippedOffer controller={controller} />}
        </div>
      </div>
      {about && !hide.includes('settings') && (
        <details class="card" onToggle={() => setAsked(true)}>
          <summary>Settings</summary>
          {asked && (
            <SettingsForm
              settings={about.settings}
              usual={about.presets[draft.preset]}
              changed={draft.settings}
              hide={hide}
              problems={problems.settings}
              onChange={(settings) => controller.edit({ settings })}
            />
          )}
        </details>
      )}
      {usesDatabases(draft) && <LazyPart name="recorded run" {...props} />}
    </form>
  );
}

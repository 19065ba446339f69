import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { CopyButton } from './copy-button';
import { Dialog } from './dialog';
import { COMMON_SETTINGS } from './form/settings-form';
import { Notice } from './notice';
import type { PageProps } from './state/controller';
import { kept } from './state/kept';
import { hashOf } from './state/link';
import { useKept } from './state/use-kept';
import { useProblems } from './state/use-problems';

const PARTS = {
  job: 'The choice of job',
  settings: 'All settings',
  rare: 'The rare settings',
  details: 'Metrics and details',
  inspect: 'Inspect',
  try: 'Try it',
  chat: 'Chat',
  runs: 'Runs',
  lessons: 'Lessons',
  speed: 'Speed',
  share: 'Share',
};

function ShareDialog({ state, controller, onClose }: PageProps & { onClose(): void }): JSX.Element {
  const [hide, setHide] = useKept(kept('share/hide', state.hide));
  // Whoever follows the link has no run yet, so only a lesson is worth pointing at.
  const route = state.route.view === 'lessons' ? state.route : ({ view: 'train', item: '' } as const);
  // A lesson brings its own settings, and the run on show may be one that is meant to fail.
  const plan = route.view === 'lessons' ? undefined : controller.plan();
  const address = location.origin + location.pathname + hashOf({ ...route, plan, hide });
  const problems = useProblems(controller, plan);
  const refusals = problems.combination ?? [...problems.settings.values()].join('\n');
  const box = (name: string, label: string): JSX.Element => (
    <label key={name} class="choice">
      <input
        type="checkbox"
        checked={hide.includes(name)}
        onChange={({ currentTarget }) => {
          setHide(currentTarget.checked ? [...hide, name] : hide.filter((other) => other !== name));
        }}
      />
      {label}
    </label>
  );
  return (
    <Dialog title="Share" onClose={onClose}>
      <p>
        The link holds the job, its settings and the seed, but no weights and no data. Nothing starts until Train is
        pressed.
      </p>
      {refusals && <Notice kind="error">{`Whoever follows this link cannot train with it.\n${refusals}`}</Notice>}
      {plan?.settings.model?.startsWith('local:') && (
        <Notice kind="warning">
          The model came from a folder on this computer. Whoever follows the link must pick their own.
        </Notice>
      )}
      <label class="field">
        Link
        <input type="text" readOnly value={address} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <CopyButton text={address} />
      <fieldset class="choices">
        <legend>Hide from those who follow it</legend>
        {Object.entries(PARTS).map(([name, label]) => box(name, label))}
      </fieldset>
      <fieldset class="choices">
        <legend>Hide single settings</legend>
        {COMMON_SETTINGS.map((path) => box(path, path))}
      </fieldset>
    </Dialog>
  );
}

export function Share(props: PageProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="quiet" onClick={() => setOpen(true)}>
        Share
      </button>
      {open && <ShareDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

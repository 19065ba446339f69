import type { ComponentType, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Notice } from './notice';
import { Share } from './share';
import { FirstScreen } from './start/first-screen';
import { lastChat } from './state/bookmarks';
import type { PageProps } from './state/controller';
import { VIEWS, type View } from './state/link';
import { useAnswer } from './state/use-answer';
import { ThemeSwitch } from './theme';

/** Only the first screen is in the page's first script. */
const LOADERS: Record<View, () => Promise<ComponentType<PageProps>>> = {
  train: async () => (await import('./train/train-view')).TrainView,
  inspect: async () => (await import('./inspect/inspect-view')).InspectView,
  try: async () => (await import('./try/try-view')).TryView,
  chat: async () => (await import('./chat/chat-view')).ChatView,
  runs: async () => (await import('./runs/runs-view')).RunsView,
  lessons: async () => (await import('./lessons/lessons-view')).LessonsView,
  speed: async () => (await import('./speed/speed-view')).SpeedView,
};

function Body({ view, ...props }: PageProps & { view: View }): JSX.Element | null {
  const { run, activity } = props.state;
  const first = view === 'train' && !run;
  const { value: Loaded, error } = useAnswer(first ? undefined : view, (name) => LOADERS[name]());
  if (activity === 'opening') return <p class="hint">Opening your last run…</p>;
  if (first) return <FirstScreen {...props} />;
  if (error) return <Notice kind="error">This view could not be loaded ({error}). Reload the page.</Notice>;
  return Loaded ? <Loaded {...props} /> : null;
}

export function App(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const { about, errors, hide, route, run, activity } = state;
  const views = (Object.keys(VIEWS) as View[]).filter((view) => view === 'train' || !hide.includes(view));
  const view = views.includes(route.view) ? route.view : 'train';

  // A new view starts at its top, for the eye and for the keyboard.
  const [main, shown] = [useRef<HTMLElement>(null), useRef(view)];
  useEffect(() => {
    document.title = view === 'train' ? 'Rehearse' : `${VIEWS[view]} · Rehearse`;
    if (shown.current === view) return;
    shown.current = view;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [view]);

  const step = activity === 'training' && view !== 'train' ? run?.steps.at(-1)?.step : undefined;
  const chat = view === 'chat' ? route.item : lastChat(run?.id).get();
  return (
    <>
      <header class="masthead">
        <span class="brand">Rehearse</span>
        <nav aria-label="Views">
          {views.map((name) => (
            <a
              key={name}
              href={controller.href(name, name === 'chat' ? chat : '')}
              aria-current={name === view ? 'page' : undefined}
            >
              {VIEWS[name]}
              {name === 'train' && step !== undefined && <span class="badge">step {step}</span>}
            </a>
          ))}
        </nav>
        <div class="row">
          {!hide.includes('share') && <Share {...props} />}
          <ThemeSwitch />
        </div>
      </header>
      <main ref={main} tabIndex={-1} class="stack" data-activity={activity}>
        {errors.page && <Notice kind="error">{errors.page}</Notice>}
        {about?.storageProblem && (
          <Notice kind="warning">
            Runs are kept in memory only, and are lost when this page is closed or reloaded. {about.storageProblem}
          </Notice>
        )}
        <Body view={view} {...props} />
      </main>
    </>
  );
}

import { render } from 'preact';
import { App } from './app';
import { lessonUnderWay } from './state/bookmarks';
import { Controller } from './state/controller';
import './style.css';

const root = document.getElementById('app') as HTMLElement;
const controller: Controller = new Controller((state) => render(<App state={state} controller={controller} />, root));
controller.page.set({}); // the first screen waits for no worker

// A file that misses the drop zone would open in place of the page.
for (const type of ['dragover', 'drop'] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
}
const lessonInterrupted = lessonUnderWay.get() !== undefined;
controller.load().then(async () => {
  if (lessonInterrupted) await (await import('./lessons/run-lesson')).continueLesson(controller);
});

// Where this is refused, the page still works, but not offline.
if (import.meta.env.PROD) navigator.serviceWorker?.register('service-worker.js').catch(() => {});

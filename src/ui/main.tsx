import { render } from 'preact';
import { App } from './app';
import { Controller } from './state/controller';
import './style.css';

const root = document.getElementById('app') as HTMLElement;
const controller: Controller = new Controller((state) => render(<App state={state} controller={controller} />, root));

// A file that misses the drop zone would open in place of the page.
for (const type of ['dragover', 'drop'] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
}
controller.load();

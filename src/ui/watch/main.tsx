/** The page of `rehearse page --run`. It starts no worker and stores no run: it only draws what that server sends. */
import { render } from 'preact';
import '../style.css';
import { followRun } from './follow';
import { WatchApp } from './watch-app';

const root = document.getElementById('app') as HTMLElement;
followRun((watched) => render(<WatchApp {...watched} />, root));

import { expose } from 'comlink';
import { readHub, startCommitting } from './store';

expose({ readHub, startCommitting });

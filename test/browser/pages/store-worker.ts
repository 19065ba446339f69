import { expose } from 'comlink';
import { readHub, startCommitting, startWithoutStreams, writeWithoutStreams } from './store';

expose({ readHub, startCommitting, startWithoutStreams, writeWithoutStreams });

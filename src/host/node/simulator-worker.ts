import { type MessagePort, parentPort } from 'node:worker_threads';
import { expose } from 'comlink';
import { buildEnvironment } from '../../envs';
import { simulatorApi } from '../simulator-api';
import { endpointOf } from './endpoint';

expose(simulatorApi(buildEnvironment), endpointOf(parentPort as MessagePort));

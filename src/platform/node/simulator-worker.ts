import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { expose } from 'comlink';
import { buildEnvironment } from '../../envs';
import { simulatorApi } from '../../rollout/simulator-api';
import { endpointOf } from './endpoint';
import { nodeServerAccess } from './server-access';

expose(simulatorApi(buildEnvironment, nodeServerAccess(workerData?.trust)), endpointOf(parentPort as MessagePort));

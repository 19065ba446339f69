import { expose } from 'comlink';
import * as scenarios from './webgpu-device';
import * as queueScenarios from './webgpu-queue';

expose({ ...scenarios, ...queueScenarios });

import { expose } from 'comlink';
import { buildEnvironment } from '../../envs';
import { simulatorApi } from '../simulator-api';

expose(simulatorApi(buildEnvironment));

import { expose } from 'comlink';
import { buildEnvironment } from '../../envs';
import { simulatorApi } from '../../rollout/simulator-api';
import { BROWSER_ACCESS } from './server-access';

expose(simulatorApi(buildEnvironment, BROWSER_ACCESS));

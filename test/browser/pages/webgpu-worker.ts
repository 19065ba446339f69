import { expose } from 'comlink';
import * as scenarios from './webgpu-device';

expose(scenarios);

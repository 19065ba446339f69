import { workerData } from 'node:worker_threads';
import { Board } from '../../tensor/simd/board';

new Board(workerData).serve();

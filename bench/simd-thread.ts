/** A helper thread of `simd` that says when it is ready, so that no timing starts without it. */
import { Board, type ThreadSetup } from '../src/tensor/simd/board';

self.onmessage = ({ data }: MessageEvent<ThreadSetup>): void => {
  const board = new Board(data);
  self.postMessage('ready');
  board.serve();
};

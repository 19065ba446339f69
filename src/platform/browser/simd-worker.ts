import { Board, type ThreadSetup } from '../../tensor/simd/board';

self.onmessage = ({ data }: MessageEvent<ThreadSetup>): void => {
  new Board(data).serve();
  self.close();
};

import { play } from '../../unit/sandbox/world';

self.onmessage = ({ data: turns }: MessageEvent<string[]>) =>
  play(turns).then(
    (observations) => self.postMessage(observations),
    (error) => self.postMessage(String(error)),
  );

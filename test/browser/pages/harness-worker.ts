import * as tf from '@tensorflow/tfjs';
import '@tensorflow/tfjs-backend-webgpu';
import { z } from 'zod';

self.onmessage = async (event) => {
  await tf.setBackend('cpu');
  const [sum] = await tf.sum(z.array(z.number()).parse(event.data)).data();
  self.postMessage({ sum, oneRegistry: Boolean(tf.findBackendFactory('webgpu')) });
};

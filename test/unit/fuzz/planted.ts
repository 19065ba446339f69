/** Faults for the fuzzer to notice. The hang comes last, since it ends the process. */
import fc from 'fast-check';
import { property } from '../../fuzz/property';

const kept: ArrayBuffer[] = [];

export default {
  throws: property(1, fc.constant('{'), JSON.parse),
  allocates: property(1, fc.constant(2 ** 30), (size) => kept.push(new ArrayBuffer(size))),
  hangs: property(1, fc.constant('for ever'), (input) => {
    while (input);
  }),
};

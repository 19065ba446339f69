import { z } from 'zod';

/** The part of zod that a descriptor's `options` gets. Handing over `z` itself would keep all its locales in each bundle. */
export const OPTION_TYPES = {
  string: z.string,
  number: z.number,
  boolean: z.boolean,
  enum: z.enum,
  strictObject: z.strictObject,
  iso: { date: z.iso.date },
};

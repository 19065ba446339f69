/** How to read a comparison, wherever it is shown. */
export const TABLE_NOTE =
  'Each value is a mean over finished seeds, with its 95% Student-t interval in brackets. With one seed, success has its evaluation’s Wilson interval instead. Differences are taken at the end, seed by seed. A train metric starts at step 1, which plays the weights of step 0. The cost of reaching the threshold counts training steps only, and only the seeds that reached it. The last column adds up the seeds’ episodes that a score counts, and in brackets those left out, at step 0 and at the end.';
export const CHART_NOTE =
  'Dev success: the mean over finished seeds, in a band from the lowest to the highest. One seed’s band is its 95% Wilson interval.';
export const CLAIM_COLUMNS = ['Claim', 'Verdict', 'Difference', 'It holds if'];
export const CLAIM_NOTE =
  'A claim has held if the whole 95% interval of its difference is above its margin, and is reversed if the whole interval is below. It has no verdict until both variants have its metric on every seed.';

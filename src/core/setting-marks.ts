/** What a setting's schema may say about it with `.meta()`. A mark on a group of settings holds for each of them. */

export interface Marks {
  /** It says only where or how far to run, or what to report, so a stored run may go on with another value. */
  resumable?: boolean;
  /** It decides the shape of the weights, the tasks, the steps already taken or the evaluation, so a branch keeps it. */
  fixedInBranch?: boolean;
  /** An export records it, so that an import sets up the same job. No path or address may have this mark. */
  shapesPrompts?: boolean;
  /** Other environments than its own accept it and ignore it, as runs of the first release may rely on. */
  ignoredElsewhere?: boolean;
  /** Its text has line breaks, which a field of one line would drop. */
  multiline?: boolean;
}

export const RESUMABLE = { resumable: true } satisfies Marks;
export const FIXED_IN_BRANCH = { fixedInBranch: true } satisfies Marks;
export const SHAPES_PROMPTS = { shapesPrompts: true, fixedInBranch: true } satisfies Marks;
export const IGNORED_ELSEWHERE = { ignoredElsewhere: true } satisfies Marks;
export const MULTILINE = { multiline: true } satisfies Marks;

/** Values that only the wider scenarios name. */

export const PLAYLISTS: readonly string[] = [
  'road trip',
  'focus',
  'kitchen',
  'rainy days',
  'workout',
  'late night',
  'Sunday',
];
export const LISTS: readonly string[] = [
  'errands',
  'weekend',
  'household',
  'garden',
  'moving',
  'club',
  'holiday',
  'repairs',
];
export const MAIL_FOLDERS: readonly string[] = ['old', 'later', 'sorted', 'done', 'held', 'review', 'pile', 'aside'];
export const REMARKS: readonly string[] = [
  'I will call you tonight.',
  'Count me in.',
  'Running late, sorry.',
  'Let me check and get back to you.',
  'See you on Friday.',
  'Thanks for waiting.',
  'I am away until Monday.',
  'Could we talk tomorrow?',
];

/** What became of each episode in an export of chats. */
export interface ChatCounts {
  passed: number;
  failed: number;
  /** Left out, for a turn with nothing in it. */
  empty: number;
  /** Left out, because their task was generated during the run, and its tools are not stored. */
  generated: number;
}

export function describeChats({ passed, failed, empty, generated }: ChatCounts): string {
  return [
    `Wrote ${passed} episodes that passed and ${failed} that failed.`,
    ...(empty > 0 ? [`Left out ${empty} with an empty turn.`] : []),
    ...(generated > 0 ? [`Left out ${generated} on generated tasks, whose tools are not stored.`] : []),
  ].join(' ');
}

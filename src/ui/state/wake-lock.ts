/** Keeps the screen, and so the computer, awake until the returned function is called. The run does not depend on it. */
export function stayAwake(): () => void {
  const requests: Promise<WakeLockSentinel | undefined>[] = [];
  // A browser lets go of the lock when the tab is hidden, and may refuse one, as on a low battery.
  const request = (): void => {
    if (!document.hidden && navigator.wakeLock) requests.push(navigator.wakeLock.request().catch(() => undefined));
  };
  request();
  document.addEventListener('visibilitychange', request);
  return () => {
    document.removeEventListener('visibilitychange', request);
    for (const each of requests) each.then((lock) => lock?.release());
  };
}

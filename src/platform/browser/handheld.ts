/** Whether this is a phone or a tablet. Only a page can tell, so it tells the workers that it connects to. */

export interface DeviceKind {
  handheld: boolean;
}

let toldHandheld = false;

/** The page's side. iPads and large Android tablets name themselves as desktops, but have a touch screen. */
export function deviceKind(): DeviceKind {
  const { userAgent, maxTouchPoints } = navigator;
  const tablet = maxTouchPoints > 0 && (/Macintosh/.test(userAgent) || !matchMedia('(any-pointer: fine)').matches);
  return { handheld: tablet || /Android|iPhone|iPad/.test(userAgent) };
}

/** The worker's side. */
export function listenForDeviceKind(): void {
  self.addEventListener('message', ({ data }: MessageEvent<Partial<DeviceKind>>) => {
    toldHandheld = data.handheld ?? toldHandheld;
  });
}

/** In a worker, from the page's first call on. */
export function isHandheld(): boolean {
  return toldHandheld;
}

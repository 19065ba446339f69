/** A browser that blocks an `http://` request from an HTTPS page reports only that the request failed. */

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

/** Every browser on iOS is Safari inside. Chromium names WebKit too. */
const isSafari = (): boolean => /AppleWebKit/.test(navigator.userAgent) && !/Chrome\//.test(navigator.userAgent);

/** The cause and its remedy, as sentences with no last full stop, if this page is likely to be kept from `address`. */
export function mixedContentCause(address: string | URL): string | undefined {
  const { protocol, hostname } = new URL(address);
  if (protocol !== 'http:' || globalThis.location?.protocol !== 'https:') return undefined;
  if (!LOOPBACK.test(hostname))
    return 'Browsers block http:// addresses on an HTTPS page. Use an https:// address, or the page that `rehearse page` serves';
  if (!isSafari()) return undefined;
  return `Safari blocks http://${hostname} on an HTTPS page. Use Chrome or Firefox, or the page that \`rehearse page\` serves`;
}

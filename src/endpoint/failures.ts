/** What a reply that is no completion means: try again, give up on the request, or tell the user what to mend. */
import { InputError } from '../core/errors';
import { retryAfterMs, TransientError } from '../core/retry';
import { complaintIn, isFlagged } from './reply';

export const KEY_REMEDY = 'Give it in REHEARSE_API_KEY, or on the page in the field “API key”.';
export const URL_REMEDY = 'Check endpoint.url: it usually ends in /v1.';

export interface Reply {
  status: number;
  headers: Headers;
  body: string;
}

export function failureOf({ status, headers, body }: Reply, url: string, model: string, key: string): Error {
  const complaint = complaintIn(body);
  const quoted = (key ? complaint.replaceAll(key, '[key]') : complaint).replace(/\s+/g, ' ').trim().slice(0, 300);
  const answered = `${url} answered ${status}${quoted && ` (${quoted})`}`;
  // A browser hides a redirect behind the status 0.
  if (status === 0 || (status >= 300 && status < 400))
    return new InputError(
      `${url} redirects elsewhere, and the key must not follow. Set endpoint.url to the final address.`,
    );
  if (isFlagged(body)) return new Error(`${url} declined this request: its moderation flagged the input`);
  // These are not quoted, since servers repeat a part of the key in them.
  if (status === 401 || status === 403) {
    const cause = key ? `refused the key (${status}). It needs one that may use "${model}"` : `needs a key (${status})`;
    return new InputError(`${url} ${cause}. ${KEY_REMEDY}`);
  }
  if (status === 402 || (status === 429 && body.includes('insufficient_quota')))
    return new InputError(`${answered}. The account has no credit left: add some, or use another key.`);
  if ([408, 409, 429].includes(status) || status >= 500) return new TransientError(answered, retryAfterMs(headers));
  const unknownModel = status === 404 ? /model/i : /(invalid|unknown|valid|such) model|model.*(not exist|not found)/i;
  if (unknownModel.test(complaint))
    return new InputError(`${answered}. Set endpoint.model to a model that it serves, in place of "${model}".`);
  if (status === 404 || status === 405) return new InputError(`${answered}. ${URL_REMEDY}`);
  if (status >= 400) return new Error(answered);
  return complaint && body.trimStart().startsWith('{')
    ? new TransientError(answered)
    : new InputError(`${url} answered, but not with a chat completion. ${URL_REMEDY}`);
}

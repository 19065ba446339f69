/** What a reply that is no completion means: try again, give up on the request, or tell the user what to mend. */
import { InputError } from '../core/errors';
import { retryAfterMs, TransientError } from '../core/retry';
import { complaintIn, faultyFieldIn, isFlagged } from './reply';

export const KEY_REMEDY = 'Give it in REHEARSE_API_KEY, or on the page in the field “API key”.';
export const URL_REMEDY = 'Check endpoint.url: it usually ends in /v1.';

export interface Reply {
  status: number;
  headers: Headers;
  body: string;
}

/** What a client sends with every request. */
export interface Sender {
  url: string;
  model: string;
  key: string;
  extraFields: readonly string[];
}

/** Such a complaint is about one episode, whatever field it names. */
const ABOUT_INPUT = /context|too long|too many tokens|content[ _](filter|management|policy)|usage policy/i;
const ABOUT_SETTING =
  /tool[-_ ]choice|reasoning[_ ]effort|unsupported|not support|(unknown|unrecognized) (request )?(argument|parameter|field|name)|extra (inputs|fields)/i;

/** Whether the server objects to something that every request has. */
function refusesSetting({ status, body }: Reply, extraFields: readonly string[]): boolean {
  const complaint = complaintIn(body);
  // llama.cpp answers 500 if it was started without tools.
  if (status >= 400 && complaint.includes('requires --jinja')) return true;
  if (![400, 422].includes(status) || ABOUT_INPUT.test(complaint)) return false;
  const words = complaint.split(/\W+/);
  return (
    ABOUT_SETTING.test(complaint) ||
    /^(?!messages|prompt|input)./.test(faultyFieldIn(body)) ||
    extraFields.some((field) => words.includes(field))
  );
}

export function failureOf(reply: Reply, { url, model, key, extraFields }: Sender): Error {
  const { status, headers, body } = reply;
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
  const unknownModel = status === 404 ? /model/i : /(invalid|unknown|valid|such) model|model.*(not exist|not found)/i;
  if (refusesSetting(reply, extraFields) && !unknownModel.test(complaint))
    return new InputError(
      `${answered}. It objects to a setting, so no request can work. Change the server's options, or set the request's fields with endpoint.extraBody.`,
    );
  if ([408, 409, 429].includes(status) || status >= 500) return new TransientError(answered, retryAfterMs(headers));
  if (unknownModel.test(complaint))
    return new InputError(`${answered}. Set endpoint.model to a model that it serves, in place of "${model}".`);
  if (status === 404 || status === 405) return new InputError(`${answered}. ${URL_REMEDY}`);
  if (status >= 400) return new Error(answered);
  return complaint && body.trimStart().startsWith('{')
    ? new TransientError(answered)
    : new InputError(`${url} answered, but not with a chat completion. ${URL_REMEDY}`);
}

/** Errors as OpenAI's clients read them. They choose their error's class, and whether to try again, by the status. */

/** A client's mistake is quoted no further than this. */
const MAX_MESSAGE_LENGTH = 400;

interface Details {
  /** The field of the request that is at fault. */
  param?: string;
  code?: string;
}

/** The only error whose message a client may read. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    private readonly details: Details = {},
  ) {
    super(message.slice(0, MAX_MESSAGE_LENGTH));
  }

  get body(): object {
    const { status, message, details } = this;
    const type = status >= 500 ? 'server_error' : status === 429 ? 'rate_limit_error' : 'invalid_request_error';
    return { error: { message, type, param: details.param ?? null, code: details.code ?? null } };
  }
}

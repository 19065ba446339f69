/** Emails in folders, drafts, and blocked senders. Looking at an email does not mark it as read. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, SINCE, UNTIL, within } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { brief } from '../parameters';
import { requireEmailAddress, requireText } from '../refusals';
import { PEOPLE, THINGS, TOPICS } from '../words';
import { type Row, Table, type World } from '../world';
import { FILES } from './files';
import { usualEmailOf } from './messages';
import { ME, MY_EMAIL } from './supervisor';

export const INBOX = 'inbox';
export const SENT = 'sent';

export type Attachment = { name: string; size: number };
export type Draft = { to: string; subject: string; body: string };
export type Email = Draft & { from: string; folder: string; read: boolean; date: string; attachments: Attachment[] };
export type Block = { address: string };

export function drawDraft(dice: Dice): Draft {
  return {
    to: usualEmailOf(dice.pick(PEOPLE)),
    subject: `About the ${dice.pick(TOPICS)}`,
    body: `Shall I bring ${dice.pick(THINGS)}?`,
  };
}

/** One that the user received. */
export function drawEmail(dice: Dice): Email {
  const { to: from, subject, body } = drawDraft(dice);
  const date = pastDate(dice, 120);
  return { from, to: MY_EMAIL, subject, body, folder: INBOX, read: dice.chance(0.6), date, attachments: [] };
}

export const EMAILS = new Table<Email>('email', (dice) => dice.many(22, 28, drawEmail));
export const DRAFTS = new Table<Draft>('draft', (dice) => dice.many(2, 4, drawDraft));
export const BLOCKS = new Table<Block>('block', () => [{ address: 'prizes@lucky.example' }]);

const EMAIL_ID = { type: 'integer', about: "The email's id.", synonyms: ['id', 'email', 'email_id'] } as const;
const DRAFT_ID = { type: 'integer', about: "The draft's id.", synonyms: ['id', 'draft', 'draft_id'] } as const;
const TO = { type: 'string', about: 'One email address.', synonyms: ['to', 'recipient', 'address'] } as const;
const SENDER = { type: 'string', about: 'An email address.', synonyms: ['address', 'sender', 'from'] } as const;
const BODY = { type: 'string', about: 'What it says.' } as const;
const LETTER = { to: TO, subject: { type: 'string', about: 'Its subject.' }, body: BODY } as const;
const HEADERS = 'an array of { id, from, to, subject, folder, read, date }, newest first. See show_email for the rest';

type Header = Omit<Row<Email>, 'body' | 'attachments'>;

function headersOf(emails: readonly Row<Email>[], page: number | undefined): Header[] {
  const newestFirst = emails.toSorted((a, b) => Date.parse(b.date) - Date.parse(a.date) || b.id - a.id);
  return pageOf(newestFirst, page).map(({ body: _body, attachments: _attachments, ...header }) => header);
}

function send(world: World, { to, subject, body }: Draft, attachments: Attachment[] = []): void {
  requireEmailAddress(to);
  EMAILS.add(world, { from: MY_EMAIL, to, subject, body, folder: SENT, read: true, date: TODAY, attachments });
}

export const mail = defineApp('mail', 'Emails, drafts and blocked senders.', {
  login: loginTo('mail'),
  list_emails: api({
    description: 'List the emails in a folder.',
    parameters: {
      folder: { type: 'string', about: `Such as "${SENT}". Left out, "${INBOX}".`, optional: true },
      page: PAGE,
    },
    returns: HEADERS,
    run: ({ folder = INBOX, page }, { world }) =>
      headersOf(
        EMAILS.rows(world).filter((email) => email.folder === folder),
        page,
      ),
  }),
  search_emails: api({
    description: 'Find emails in all folders by words, sender or date.',
    parameters: {
      query: { type: 'string', about: 'Part of the subject or the body.', optional: true },
      from: { type: 'string', about: "The sender's email address.", optional: true },
      since: SINCE,
      until: UNTIL,
      page: PAGE,
    },
    returns: HEADERS,
    run({ query, from, since, until, page }, { world }): Header[] {
      requireEmailAddress(from);
      const found = EMAILS.rows(world).filter(
        (own) => mentions(query, own.subject, own.body) && equals(from, own.from) && within(own.date, since, until),
      );
      return headersOf(found, page);
    },
  }),
  show_email: api({
    description: 'Show an email in full. This does not mark it as read.',
    parameters: { id: EMAIL_ID },
    returns: '{ id, from, to, subject, body, folder, read, date, attachments }, with each attachment as { name, size }',
    run: ({ id }, { world }) => EMAILS.get(world, id),
  }),
  send_email: api({
    description: 'Send an email.',
    parameters: LETTER,
    run(letter, { world }): undefined {
      send(world, letter);
    },
  }),
  reply_to_email: api({
    description: 'Reply to the sender of an email.',
    parameters: { id: EMAIL_ID, body: BODY },
    run({ id, body }, { world }): undefined {
      const { from, subject } = EMAILS.get(world, id);
      if (from === MY_EMAIL) throw new ApiError(`email ${id} is the user's own. Use send_email.`);
      send(world, { to: from, subject: `Re: ${subject}`, body });
    },
  }),
  forward_email: api({
    description: 'Forward an email with its attachments.',
    parameters: { id: EMAIL_ID, to: TO },
    run({ id, to }, { world }): undefined {
      const { subject, body, attachments } = EMAILS.get(world, id);
      send(world, { to, subject: `Fwd: ${subject}`, body }, structuredClone(attachments));
    },
  }),
  move_email: api({
    description: 'Move an email to a folder.',
    parameters: { id: EMAIL_ID, folder: { type: 'string', about: 'A new name makes a new folder.' } },
    run({ id, folder }, { world }): undefined {
      requireText('folder', folder);
      EMAILS.update(world, id, { folder });
    },
  }),
  mark_email: api({
    description: 'Mark an email as read or unread.',
    parameters: { id: EMAIL_ID, read: { type: 'boolean', about: 'Whether it is read.' } },
    run({ id, read }, { world }): undefined {
      EMAILS.update(world, id, { read });
    },
  }),
  delete_email: api({
    description: 'Delete an email for good.',
    parameters: { id: EMAIL_ID },
    run({ id }, { world }): undefined {
      EMAILS.remove(world, id);
    },
  }),
  save_attachment: api({
    description: 'Save an attachment as a file in the files app.',
    parameters: {
      id: EMAIL_ID,
      name: { type: 'string', about: "The attachment's name, from show_email." },
      folder: { type: 'string', about: 'The folder of the new file.' },
    },
    returns: '{ id } of the file',
    run({ id, name, folder }, { world }): { id: number } {
      requireText('folder', folder);
      const attachment = EMAILS.get(world, id).attachments.find((other) => other.name === name);
      if (!attachment) throw new ApiError(`email ${id} has no attachment "${brief(name)}". See show_email.`);
      return { id: FILES.add(world, { name, folder, date: TODAY, size: attachment.size, owner: ME }).id };
    },
  }),
  list_drafts: api({
    description: 'List drafts.',
    parameters: { page: PAGE },
    returns: 'an array of { id, to, subject, body }',
    run: ({ page }, { world }) => pageOf(DRAFTS.rows(world), page),
  }),
  save_draft: api({
    description: 'Write an email without sending it.',
    parameters: LETTER,
    returns: '{ id } of the draft',
    run({ to, subject, body }, { world }): { id: number } {
      requireEmailAddress(to);
      return { id: DRAFTS.add(world, { to, subject, body }).id };
    },
  }),
  send_draft: api({
    description: 'Send a draft. It is then a draft no more.',
    parameters: { id: DRAFT_ID },
    run({ id }, { world }): undefined {
      send(world, DRAFTS.get(world, id));
      DRAFTS.remove(world, id);
    },
  }),
  delete_draft: api({
    description: 'Delete a draft.',
    parameters: { id: DRAFT_ID },
    run({ id }, { world }): undefined {
      DRAFTS.remove(world, id);
    },
  }),
  list_blocked: api({
    description: 'List blocked senders.',
    parameters: { page: PAGE },
    returns: 'an array of email addresses',
    run: ({ page }, { world }) => pageOf(BLOCKS.rows(world), page).map(({ address }) => address),
  }),
  block_sender: api({
    description: 'Block a sender. Their earlier emails stay.',
    parameters: { address: SENDER },
    run({ address }, { world }): undefined {
      requireEmailAddress(address);
      if (!BLOCKS.find(world, { address })) BLOCKS.add(world, { address });
    },
  }),
  unblock_sender: api({
    description: 'Unblock a sender.',
    parameters: { address: SENDER },
    run({ address }, { world }): undefined {
      const block = BLOCKS.find(world, { address });
      if (!block) throw new ApiError(`"${brief(address)}" is not blocked. See list_blocked.`);
      BLOCKS.remove(world, block.id);
    },
  }),
});

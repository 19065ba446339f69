/** Wider scenarios about mail. */
import { FILES } from '../../apps/files';
import { type Attachment, BLOCKS, DRAFTS, EMAILS, type Email, INBOX, SENT } from '../../apps/mail';
import { CONTACTS, usualEmailOf } from '../../apps/messages';
import { PAYMENTS } from '../../apps/payments';
import { addDays, daysFromToday, pastDate } from '../../calendar';
import { scenario } from '../../scenario';
import { AMOUNTS, FOLDERS, PEOPLE, THINGS, TOPICS } from '../../words';
import { contactAtStart, plantDrafts, plantEmails, readdress } from './plant';
import { MAIL_FOLDERS, REMARKS } from './words';

export const emailFriend = scenario({
  name: 'email-friend',
  difficulty: 1,
  loggedOut: true,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), subject: dice.pick(TOPICS), body: dice.pick(REMARKS) }),
  wordings: ({ friend, subject, body }) => [
    `Email my contact ${friend} with the subject "${subject}" and the body "${body}"`,
    `Send ${friend} an email titled "${subject}" that says "${body}"`,
    `Write "${body}" to ${friend} by email, under the subject "${subject}".`,
  ],
  arrange(world, { friend }, dice): void {
    readdress(world, dice, friend);
  },
  program: ({ friend, subject, body }, { call }) => [
    `const { email } = ${call('show_contact', { name: friend })}`,
    call('send_email', { to: 'email', subject, body }),
  ],
  goals(review, { friend, subject, body }): void {
    review.added('the email is sent', EMAILS, { subject }, { to: contactAtStart(review.world, friend).email, body });
  },
});

export const fileOldMail = scenario({
  name: 'file-old-mail',
  difficulty: 2,
  loggedOut: true,
  draw: (dice) => ({ before: daysFromToday(-dice.integer(10, 60)), folder: dice.pick(MAIL_FOLDERS) }),
  wordings: ({ before, folder }) => [
    `Move the emails in my inbox that are read and dated before ${before} to the folder "${folder}".`,
    `Tidy my inbox: read emails from before ${before} go to "${folder}". Unread ones stay.`,
    `Put each inbox email that I have read and that is older than ${before} in the mail folder "${folder}".`,
  ],
  arrange(world, { before, folder }, dice): void {
    const old = (days: number): Partial<Email> => ({ read: true, date: addDays(before, -days) });
    plantEmails(world, dice, [
      old(0),
      old(1),
      { ...old(2), read: false },
      { ...old(2), folder: dice.pickOther(MAIL_FOLDERS, folder) },
      ...dice.many(26, 30, (own) => old(own.integer(2, 200))),
    ]);
  },
  program: ({ before, folder }, { call, all }) => [
    `for (const e of ${all('list_emails')})`,
    `  if (e.read && e.date < ${before}) ${call('move_email', { id: 'e.id', folder })}`,
  ],
  goals(review, { before, folder }): void {
    const old = (email: Email): boolean => email.folder === INBOX && email.read && email.date < before;
    review.changed('old emails are filed', EMAILS, old, () => ({ folder }));
  },
});

export const saveAttachments = scenario({
  name: 'save-attachments',
  difficulty: 3,
  loggedOut: true,
  draw: (dice) => ({
    friend: dice.pick(PEOPLE),
    since: daysFromToday(-dice.integer(20, 90)),
    folder: dice.pick(FOLDERS),
  }),
  wordings: ({ friend, since, folder }) => [
    `Save every attachment that my contact ${friend} emailed me on or after ${since} to the folder "${folder}" of my files.`,
    `Put the attachments of all emails from ${friend} dated ${since} or later in my files, under "${folder}".`,
    `${friend} has been emailing me files. Save those sent from ${since} on into the folder "${folder}".`,
  ],
  arrange(world, { friend, since }, dice): void {
    const from = readdress(world, dice, friend);
    const files = dice
      .sample(THINGS, 6)
      .map((thing): Attachment => ({ name: `${thing}.pdf`, size: dice.integer(1, 30) }));
    const later = (): string => addDays(since, dice.integer(1, 19));
    plantEmails(world, dice, [
      { from, date: since, attachments: files.slice(0, 1) },
      { from, date: later(), attachments: files.slice(1, 3) },
      { from, date: later(), attachments: files.slice(3, 4), folder: dice.pick(MAIL_FOLDERS) },
      { from, date: later() },
      { from, date: addDays(since, -1), attachments: files.slice(4, 5) },
      { from: usualEmailOf(dice.pickOther(PEOPLE, friend)), date: later(), attachments: files.slice(5) },
    ]);
  },
  program: ({ friend, since, folder }, { call, all }) => [
    `const { email } = ${call('show_contact', { name: friend })}`,
    `for (const e of ${all('search_emails', { from: 'email', since })})`,
    `  for (const a of ${call('show_email', { id: 'e.id' })}.attachments)`,
    `    ${call('save_attachment', { id: 'e.id', name: 'a.name', folder })}`,
  ],
  goals(review, { friend, since, folder }): void {
    const { email } = contactAtStart(review.world, friend);
    const theirs = EMAILS.atStart(review.world).filter(({ from, date }) => from === email && date >= since);
    for (const { name, size } of theirs.flatMap(({ attachments }) => attachments)) {
      review.added(`${name} is saved`, FILES, { name }, { folder, size });
    }
  },
});

export const sendDraft = scenario({
  name: 'send-draft',
  difficulty: 1,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ subject: `Plans for the ${dice.pick(TOPICS)}` }),
  wordings: ({ subject }) => [
    `Send my draft with the subject "${subject}".`,
    `The email draft "${subject}" is ready. Send it.`,
    `Find the draft titled "${subject}" and send it as it is.`,
  ],
  arrange(world, { subject }, dice): void {
    plantDrafts(world, dice, [{ subject }, { subject: `${subject} (old)` }]);
  },
  program: ({ subject }, { call, all }) => [
    `const draft = ${all('list_drafts')}.find((d) => d.subject === ${subject})`,
    call('send_draft', { id: 'draft.id' }),
  ],
  goals(review, { subject }): void {
    const [{ to, body }] = DRAFTS.atStart(review.world).filter((draft) => draft.subject === subject);
    review.added('the email is sent', EMAILS, { subject }, { to, body, folder: SENT });
    review.removed('the draft is gone', DRAFTS, (draft) => draft.subject === subject);
  },
});

export const forwardLatest = scenario({
  name: 'forward-latest',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw(dice): { friend: string; other: string } {
    const [friend, other] = dice.sample(PEOPLE, 2);
    return { friend, other };
  },
  wordings: ({ friend, other }) => [
    `Forward the latest email from my contact ${friend} to my contact ${other}.`,
    `${other} should see the most recent email that ${friend} sent me. Forward it.`,
    `Find the newest email from ${friend}, and forward it to ${other}.`,
  ],
  arrange(world, { friend, other }, dice): void {
    const from = readdress(world, dice, friend);
    readdress(world, dice, other);
    EMAILS.removeAll(world, (email) => email.from === from);
    const latest = pastDate(dice, 60);
    plantEmails(
      world,
      dice,
      dice
        .sample(TOPICS, 3)
        .map((topic, age) => ({ from, subject: `Photos of the ${topic}`, date: addDays(latest, -5 * age) })),
    );
  },
  program: ({ friend, other }, { call }) => [
    `const [sender, reader] = [${friend}, ${other}].map((name) => ${call('show_contact', { name: 'name' })})`,
    `const [latest] = ${call('search_emails', { from: 'sender.email' })}`,
    call('forward_email', { id: 'latest.id', to: 'reader.email' }),
  ],
  goals(review, { friend, other }): void {
    const [from, to] = [friend, other].map((name) => contactAtStart(review.world, name).email);
    const theirs = EMAILS.atStart(review.world).filter((email) => email.from === from);
    const { subject, body } = theirs.reduce((latest, email) => (email.date > latest.date ? email : latest));
    review.added('the email is forwarded', EMAILS, { to }, { subject: `Fwd: ${subject}`, body });
  },
});

export const payInvoices = scenario({
  name: 'pay-invoices',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ memo: dice.pick(TOPICS) }),
  wordings: ({ memo }) => [
    `For each unread email titled "Invoice: ${memo}", pay its sender what it asks with the memo "${memo}", and mark it as read.`,
    `Pay the unread "Invoice: ${memo}" emails, each to the contact who sent it, with "${memo}" as the memo. Then mark them read.`,
    `I have paid the emails with the subject "Invoice: ${memo}" that are read. Pay the senders of the others (memo "${memo}") and mark those read too.`,
  ],
  arrange(world, { memo }, dice): void {
    const invoices = dice.sample(PEOPLE, 5).map((name, index) => ({
      from: readdress(world, dice, name),
      subject: `Invoice: ${index === 0 ? dice.pickOther(TOPICS, memo) : memo}`,
      body: `Please pay ${dice.pick(AMOUNTS)} this week.`,
      read: index === 1,
    }));
    plantEmails(world, dice, invoices);
  },
  program: ({ memo }, { call, all, rules }) => [
    `for (const e of ${all('search_emails', { query: `"Invoice: " + ${memo}` })}.filter((e) => !e.read)) {`,
    `  const sender = ${call('search_contacts', { query: 'e.from' })}.find((c) => c.email === e.from)`,
    `  const amount = Number(${call('show_email', { id: 'e.id' })}.body.match(/\\d+/))`,
    `  ${call('pay', { to: 'sender.name', amount: 'amount', memo, visibility: rules.visibility })}`,
    `  ${call('mark_email', { id: 'e.id', read: 'true' })}`,
    '}',
  ],
  goals(review, { memo }, { visibility }): void {
    const unpaid = ({ subject, read }: Email): boolean => subject === `Invoice: ${memo}` && !read;
    for (const { from, body } of EMAILS.atStart(review.world).filter(unpaid)) {
      const [{ name }] = CONTACTS.atStart(review.world).filter(({ email }) => email === from);
      review.added(`${name} is paid`, PAYMENTS, { to: name }, { amount: Number(/\d+/.exec(body)), memo, visibility });
    }
    review.changed('the invoices are read', EMAILS, unpaid, () => ({ read: true }));
  },
});

export const blockStrangers = scenario({
  name: 'block-strangers',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ folder: dice.pick(MAIL_FOLDERS) }),
  wordings: ({ folder }) => [
    `Block every sender in my inbox whose address is not a contact's, and move their inbox emails to "${folder}".`,
    `Move the inbox emails from addresses that are not in my contacts to the folder "${folder}", and block those addresses.`,
    `My inbox is full of mail from strangers. Block each address that no contact has, and put its emails in "${folder}".`,
    `For each inbox email from an address outside my contacts: block the sender, and file the email under "${folder}".`,
  ],
  arrange(world, _values, dice): void {
    const lookalike = `${dice.pick(PEOPLE).toLowerCase()}@example.net`;
    const strangers = [lookalike, ...dice.sample(THINGS, 7).map((thing) => `offers@${thing}.example`)];
    const unusual = readdress(world, dice, dice.pick(PEOPLE));
    plantEmails(world, dice, [
      { from: unusual },
      ...[...strangers, ...strangers, ...strangers].map((from) => ({ from })),
    ]);
  },
  program: ({ folder }, { call, all }) => [
    `const known = ${all('list_contacts')}.map((c) => c.email)`,
    `const strange = ${all('list_emails')}.filter((e) => !known.includes(e.from))`,
    `for (const e of strange) ${call('move_email', { id: 'e.id', folder })}`,
    `for (const from of new Set(strange.map((e) => e.from))) ${call('block_sender', { address: 'from' })}`,
  ],
  goals(review, { folder }): void {
    const known = CONTACTS.atStart(review.world).map(({ email }) => email);
    const strange = (email: Email): boolean => email.folder === INBOX && !known.includes(email.from);
    review.changed("strangers' emails are moved", EMAILS, strange, () => ({ folder }));
    for (const address of new Set(
      EMAILS.atStart(review.world)
        .filter(strange)
        .map(({ from }) => from),
    )) {
      review.added(`${address} is blocked`, BLOCKS, { address });
    }
  },
});

/**
 * What the bundled model is pretrained on. Every value to copy is one word, code does the filtering, and a scenario
 * depends on at most one house rule. A change here, even of order, calls for pretraining again.
 */
import type { Scenario } from '../../scenario';
import { archiveLarge, archiveOwned, dateFiles, tidyFolder } from './files';
import { messageFriend, messageTwo, requestAndTell } from './messages';
import { saveArtist, savePlayed } from './music';
import { followAndNote, writeNote } from './notes';
import { payFriend, payTwo } from './payments';
import { assignTodo, closeTodos, requestAndAssign } from './todo';

export const CORE: readonly Scenario[] = [
  payFriend,
  messageFriend,
  writeNote,
  assignTodo,
  archiveLarge,
  dateFiles,
  tidyFolder,
  saveArtist,
  closeTodos,
  payTwo,
  requestAndTell,
  followAndNote,
  archiveOwned,
  savePlayed,
  messageTwo,
  requestAndAssign,
];

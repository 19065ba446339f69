/**
 * The scenarios beyond the core, for models that know English. Their values are only what the instruction says: all
 * else is drawn in `arrange`, so a reference solution has to find it through the APIs.
 */
import type { Scenario } from '../../scenario';
import { deleteDuplicates, folderSize, shareFile, shareWithGroup } from './files';
import {
  blockStrangers,
  emailFriend,
  fileOldMail,
  forwardLatest,
  payInvoices,
  saveAttachments,
  sendDraft,
} from './mail';
import { adoptNumbers, answerWaiting, updatePhone } from './messages';
import { mergePlaylists, prunePlaylist, saveRecommended, topSong } from './music';
import { extendNote, noteSpending, noteToTodos } from './notes';
import { hidePayments, settleRequests, spentOn, splitOrder } from './payments';
import { orderCheapest, shopForList, undoOrders, wishesToCart } from './shop';
import { clearFinished, postponeOverdue, remindOwners } from './todo';

export const WIDER: readonly Scenario[] = [
  shareFile,
  shareWithGroup,
  deleteDuplicates,
  folderSize,
  emailFriend,
  fileOldMail,
  saveAttachments,
  sendDraft,
  forwardLatest,
  payInvoices,
  blockStrangers,
  updatePhone,
  answerWaiting,
  adoptNumbers,
  prunePlaylist,
  mergePlaylists,
  topSong,
  saveRecommended,
  extendNote,
  noteToTodos,
  noteSpending,
  spentOn,
  settleRequests,
  hidePayments,
  splitOrder,
  orderCheapest,
  shopForList,
  wishesToCart,
  undoOrders,
  postponeOverdue,
  remindOwners,
  clearFinished,
];

/** Run folders, for the command line. */
export { folderStore } from '../../store/node/folder-store';
export { lockFolder } from '../../store/node/lock-folder';

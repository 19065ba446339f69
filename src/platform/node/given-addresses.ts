import { folderCache } from '../../store/node/folder-cache';
import { givenAddresses } from '../given-addresses';

export const { rememberAddresses, checkAddressGiven } = givenAddresses(folderCache, 'on this machine');

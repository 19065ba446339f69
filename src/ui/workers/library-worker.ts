import { exposeToPage } from '../../platform/browser/connection';
import { Library } from './library';

exposeToPage(new Library());

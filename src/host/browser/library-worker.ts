import { exposeToPage } from './connection';
import { Library } from './library';

exposeToPage(new Library());

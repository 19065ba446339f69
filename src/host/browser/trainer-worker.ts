import { exposeToPage } from './connection';
import { Trainer } from './trainer';

exposeToPage(new Trainer());

import { exposeToPage } from '../../platform/browser/connection';
import { Trainer } from './trainer';

exposeToPage(new Trainer());

import { exposeToPage } from '../../platform/browser/connection';
import { RunManager } from './manager';

exposeToPage(new RunManager());

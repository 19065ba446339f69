import { serveSides } from './side';
import { PAGE_SIDES } from './sides';

serveSides(PAGE_SIDES);

/** @module-tag slow */
import { crowdTests } from '../../support/crowd';

crowdTests();

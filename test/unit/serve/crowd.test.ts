import { crowdTests } from '../../support/crowd';

crowdTests();

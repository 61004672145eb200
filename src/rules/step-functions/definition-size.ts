import { limitRule } from '../limit-rule';

export const definitionSize = limitRule({
  id: 'definition-size',
  summary: 'A definition is larger than Step Functions accepts',
  explanation: 'Measures the definition after substitutions, with each reference taken as empty. A definition given as an object or a file is measured without its layout.',
  quotas: ['sfn.definition-bytes'],
  fix: 'Move parts into child state machines, and large literals into S3.',
});

/** The CDK's `AwsApi` targets share one function in a stack, and so do its `AwsCustomResource`s. Each use says which API it calls. */
import { Resource } from '../../template/resource';
import { asText, at, Json, stringsIn } from '../../util/json';

const AWS_API_FUNCTION = 'AWSb4cf1abd4e4f4bc699441af7ccd9ec37';
const OF_LOAD = /start-?(sync-?|query-?)?execution|invoke/i;

export function isAwsApiFunction({ logicalId }: Resource): boolean {
  return logicalId.startsWith(AWS_API_FUNCTION);
}

/** Whether a call, as it is written, may run a query or start a workflow. */
export function mayBringLoad(call: Json | undefined): boolean {
  return stringsIn(call).some((text) => OF_LOAD.test(text));
}

export function sqlOf(call: Json | undefined): string | undefined {
  return asText(at(call, 'parameters', 'QueryString'));
}

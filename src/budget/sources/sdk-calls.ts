/** The CDK's `AwsApi` targets share one function in a stack, and so do its `AwsCustomResource`s. Each use says which API it calls. */
import { isKnown } from '../../template/references';
import { Resource } from '../../template/resource';
import { asText, at, Json, stringsIn } from '../../util/json';
import { classify, QueryKind } from '../../workflow/facts/sql';

const AWS_API_FUNCTION = 'AWSb4cf1abd4e4f4bc699441af7ccd9ec37';
const OF_LOAD = /start-?(sync-?|query-?)?execution|invoke/i;

export function isAwsApiFunction({ logicalId }: Resource): boolean {
  return logicalId.startsWith(AWS_API_FUNCTION);
}

/** Whether a call, as it is written, may run a query or start a workflow. */
export function mayBringLoad(call: Json | undefined): boolean {
  return stringsIn(call).some((text) => OF_LOAD.test(text));
}

/** A call that cannot be read is taken for a DML query. */
export function queryKindOf(call: Json | undefined): QueryKind | 'none' {
  const action = asText(at(call, 'action'));
  if (action !== undefined && isKnown(action) && !/^start-?query-?execution/i.test(action)) return 'none';
  return classify(asText(at(call, 'parameters', 'QueryString')) ?? '').kind;
}

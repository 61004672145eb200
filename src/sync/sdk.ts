// All that sync uses of the AWS SDK. It is bundled as a file of its own, which no other command loads.
import {
  ListStateMachineAliasesCommand, ListStateMachineAliasesInput, ListStateMachineAliasesOutput,
  ListStateMachineVersionsCommand, ListStateMachineVersionsInput, ListStateMachineVersionsOutput,
  SFNClient, SFNPaginationConfiguration,
} from '@aws-sdk/client-sfn';
import { createPaginator } from '@smithy/core';

export { AthenaClient, paginateListPreparedStatements, paginateListWorkGroups } from '@aws-sdk/client-athena';
export { CloudFormationClient, paginateListStackResources, paginateListStacks, StackStatus } from '@aws-sdk/client-cloudformation';
export { GlueClient, paginateGetDatabases } from '@aws-sdk/client-glue';
export { paginateListBuckets, S3Client } from '@aws-sdk/client-s3';
export { paginateListServiceQuotas, ServiceQuotasClient } from '@aws-sdk/client-service-quotas';
export { paginateListActivities, paginateListStateMachines, SFNClient } from '@aws-sdk/client-sfn';
export { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
export { fromIni } from '@aws-sdk/credential-provider-ini';
export { isThrottlingError } from '@smithy/core/retry';

// The SDK ships no paginator for these two calls.
export const paginateListStateMachineVersions = createPaginator<
  SFNPaginationConfiguration, ListStateMachineVersionsInput, ListStateMachineVersionsOutput
>(SFNClient, ListStateMachineVersionsCommand, 'nextToken', 'nextToken', 'maxResults');

export const paginateListStateMachineAliases = createPaginator<
  SFNPaginationConfiguration, ListStateMachineAliasesInput, ListStateMachineAliasesOutput
>(SFNClient, ListStateMachineAliasesCommand, 'nextToken', 'nextToken', 'maxResults');

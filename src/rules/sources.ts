import { DOCS } from '../quotas/define';

export const athenaGuide = (page: string) => `${DOCS}/athena/latest/ug/${page}.html`;
export const stepFunctionsGuide = (page: string) => `${DOCS}/step-functions/latest/dg/${page}.html`;
export const templateReference = (resource: string) => `${DOCS}/AWSCloudFormation/latest/TemplateReference/aws-resource-${resource}.html`;
export const STEP_FUNCTIONS_QUOTAS_PAGE = stepFunctionsGuide('service-quotas');

/** `undefined` for the isolated partitions, and where the Region is unknown. */
export function partitionOf(region: string | undefined): string | undefined {
  if (region?.startsWith('cn-')) return 'aws-cn';
  if (region?.startsWith('us-gov-')) return 'aws-us-gov';
  return region && /^[a-z]{2}-[a-z]+-\d+$/.test(region) ? 'aws' : undefined;
}

/** What a quota is counted over. */
export enum QuotaScope {
  /** One account in one Region. */
  REGION = 'region',
  /** One account, all Regions together. */
  ACCOUNT = 'account',
  /** One resource, such as a workgroup or a state machine. */
  RESOURCE = 'resource',
  /** One execution, query or request. */
  OPERATION = 'operation',
}

/** One figure that AWS enforces. */
export interface Quota {
  /** The id to use in overrides, such as `athena.active-dml-queries`. */
  readonly id: string;

  /** What is limited; AWS's own name where Service Quotas has one. */
  readonly name: string;

  /** The service's code in Service Quotas, such as `athena` or `states`. */
  readonly serviceCode: string;

  /** The default in every Region that `regions` does not list. */
  readonly value: number;

  /**
   * The default in the Regions where it differs from `value`.
   *
   * @default - the same in every Region
   */
  readonly regions?: Record<string, number>;

  /** What the value counts. Times are `seconds`, sizes `bytes`, rates `per second`. */
  readonly unit: string;

  /** What the quota is counted over. */
  readonly scope: QuotaScope;

  /** Whether AWS changes the quota on request. */
  readonly adjustable: boolean;

  /**
   * The highest value that AWS grants.
   *
   * @default - none is published
   */
  readonly maximum?: number;

  /**
   * The lowest value that AWS grants.
   *
   * @default - none is published
   */
  readonly minimum?: number;

  /**
   * The quota's code in Service Quotas, such as `L-FC5F6546`.
   *
   * @default - none is known
   */
  readonly code?: string;

  /**
   * How many of `unit` make one of the unit that Service Quotas shows: 60 where it shows minutes.
   *
   * @default 1
   */
  readonly serviceQuotasFactor?: number;

  /** The AWS page that gives the figure. */
  readonly source: string;

  /** The day on which the figure was read, as YYYY-MM-DD. */
  readonly date: string;

  /**
   * A caveat, such as a disagreement between AWS's pages.
   *
   * @default - none
   */
  readonly note?: string;
}

import type * as s3 from 'aws-cdk-lib/aws-s3';

/** A table in the Glue Data Catalog of the workgroup's account and Region. */
export interface QueryTable {
  /** The name of the table's database. */
  readonly databaseName: string;

  /** The name of the table, or `*` for every table in the database. */
  readonly tableName: string;

  /**
   * The bucket that holds the table's data. Its key is granted too.
   *
   * @default - no data is granted, as for a view or a table governed by Lake Formation
   */
  readonly bucket?: s3.IBucket;

  /**
   * The folder of the table's data in `bucket`.
   *
   * @default - the whole bucket
   */
  readonly prefix?: string;

  /**
   * Whether Lake Formation gives access to the data. Grant the table in Lake Formation as well.
   *
   * @default false
   */
  readonly lakeFormation?: boolean;
}

/** The tables that queries use. */
export interface TableAccess {
  /**
   * The tables to read.
   *
   * @default - none
   */
  readonly reads?: QueryTable[];

  /**
   * The tables to read, create, and add data and partitions to. Nothing may be deleted.
   *
   * @default - none
   */
  readonly writes?: QueryTable[];
}

import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import type * as s3 from 'aws-cdk-lib/aws-s3';

/** A folder in S3. */
export interface QueryFolder {
  /** The bucket. Its key is granted too. */
  readonly bucket: s3.IBucket;

  /**
   * The folder in `bucket`. One that comes from a token must have no slash at either end.
   *
   * @default - the whole bucket
   */
  readonly prefix?: string;
}

/** A data catalog, as Athena knows it. */
export interface QueryCatalog {
  /** The name that SQL uses: `AwsDataCatalog`, `s3tablescatalog/BUCKET` for S3 Tables, or that of a registered data source. */
  readonly name: string;

  /**
   * The account that owns the Glue Data Catalog behind the name. Its own policies must admit the grantee.
   *
   * @default - the workgroup's account
   */
  readonly account?: string;

  /**
   * The functions of a federated data source. Its tables get no permission in Glue.
   *
   * @default - the catalog is in Glue
   */
  readonly connectors?: lambda.IFunctionRef[];

  /**
   * Where the connectors put answers that are too large to return.
   *
   * @default - no such folder is granted
   */
  readonly spill?: QueryFolder;
}

/** A table or view that queries use. */
export interface QueryTable {
  /** The name of the table's database, or of its namespace in S3 Tables. */
  readonly databaseName: string;

  /** The name of the table, or `*` for every table in the database. */
  readonly tableName: string;

  /**
   * The catalog that holds the table.
   *
   * @default - the `catalogName` of the query, or else AwsDataCatalog
   */
  readonly catalog?: QueryCatalog;

  /**
   * The bucket that holds the table's data.
   *
   * @default - no bucket is granted, as for a view, S3 Tables or a table governed by Lake Formation
   */
  readonly bucket?: s3.IBucket;

  /**
   * The folder of the table's data in `bucket`. One that comes from a token must have no slash at either end.
   *
   * @default - the whole bucket, which `deletes` takes only if you give `''`
   */
  readonly prefix?: string;

  /**
   * The customer key that encrypts the table's data.
   *
   * @default - the key of `bucket`
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * Whether Lake Formation gives access to the data. Grant the table in Lake Formation as well.
   *
   * @default false
   */
  readonly lakeFormation?: boolean;
}

/** The tables and folders that queries use. */
export interface TableAccess {
  /**
   * The tables to read.
   *
   * @default - none
   */
  readonly reads?: QueryTable[];

  /**
   * The tables to read, create, and add data and partitions to. That is enough for MERGE, UPDATE and DELETE, which remove no file.
   *
   * @default - none
   */
  readonly writes?: QueryTable[];

  /**
   * The tables to read and write, and to remove with their partitions and files, as VACUUM and DROP do.
   *
   * @default - none
   */
  readonly deletes?: QueryTable[];

  /**
   * The folders that UNLOAD writes to.
   *
   * @default - none
   */
  readonly unloads?: QueryFolder[];

  /**
   * The customer key that encrypts the metadata in the Glue Data Catalog.
   *
   * @default - none
   */
  readonly catalogEncryptionKey?: kms.IKey;
}

import { Duration, Token } from 'aws-cdk-lib';

/** The longest interval that CloudFormation takes, in minutes. */
const MAX_INTERVAL = 2100;

/** How an alias moves to a new version. CloudFormation moves it back if one of the alias's rollback alarms fires. */
export class AliasDeployment {
  /** Sends `percentage` of the executions to the new version, and all of them after `interval`. */
  public static canary(percentage: number, interval: Duration): AliasDeployment {
    return new AliasDeployment('CANARY', percentage, interval);
  }

  /** Sends `percentage` more of the executions to the new version after each `interval`. */
  public static linear(percentage: number, interval: Duration): AliasDeployment {
    return new AliasDeployment('LINEAR', percentage, interval);
  }

  /** Sends all executions to the new version at once. */
  public static allAtOnce(): AliasDeployment {
    return new AliasDeployment('ALL_AT_ONCE');
  }

  /** @internal */
  public readonly _preference: { readonly type: string; readonly percentage?: number; readonly interval?: number };

  private constructor(type: string, percentage?: number, interval?: Duration) {
    const minutes = interval?.toMinutes({ integral: false });
    requireWhole('The percentage of a deployment', percentage, 99);
    requireWhole('The interval of a deployment, in minutes,', minutes, MAX_INTERVAL);
    this._preference = { type, percentage, interval: minutes };
  }
}

function requireWhole(what: string, value: number | undefined, most: number): void {
  if (value !== undefined && !Token.isUnresolved(value) && !(Number.isInteger(value) && value >= 1 && value <= most)) {
    throw new Error(`${what} must be a whole number from 1 to ${most}, got ${value}.`);
  }
}

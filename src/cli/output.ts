export interface Output {
  out(text: string): void;
  error(text: string): void;
}

export const EXIT = { passed: 0, findings: 1, unusable: 2 } as const;

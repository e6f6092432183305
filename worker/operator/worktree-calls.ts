import type { Operator } from "./operator.ts";

export class WorktreeCalls {
  protected readonly operator: Operator;

  constructor(operator: Operator) {
    this.operator = operator;
  }
}

import type { Operator } from "./operator.ts";

export class ShellCalls {
  protected readonly operator: Operator;

  constructor(operator: Operator) {
    this.operator = operator;
  }
}

import { printableJson } from '../common/text.js';

export function printJson(value: unknown): void {
  console.log(printableJson(JSON.stringify(value, null, 2)));
}

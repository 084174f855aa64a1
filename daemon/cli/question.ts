import { createInterface } from 'node:readline/promises';

export const isTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

/** Enter gives the offered answer. Undefined if the person leaves without one. */
export async function saysYes(question: string, offered: 'yes' | 'no'): Promise<boolean | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.setPrompt(`${question} ${offered === 'yes' ? '[Y/n]' : '[y/N]'} `);
  terminal.prompt();
  try {
    for await (const line of terminal) {
      const answer = line.trim().toLowerCase() || offered;
      if (/^(y|yes|n|no)$/.test(answer)) return answer.startsWith('y');
      terminal.setPrompt('Type y or n: ');
      terminal.prompt();
    }
    return undefined;
  } finally {
    terminal.close();
  }
}

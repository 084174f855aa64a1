declare module 'bash-parser' {
  interface Word {
    type: 'Word' | 'AssignmentWord';
    text: string;
  }

  export type Node = { async?: boolean } & (
    | { type: 'Command'; name?: Word; prefix?: Word[]; suffix?: Word[] }
    | { type: 'Pipeline'; commands: Node[] }
    | { type: 'LogicalExpression'; op: 'and' | 'or'; left: Node; right: Node }
    | { type: 'If' | 'For' | 'While' | 'Until' | 'Case' }
  );

  export default function parse(source: string): { commands: Node[] };
}

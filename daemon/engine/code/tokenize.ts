// Perl and Ruby have no light parser. This tells their code from their strings, comments and patterns.
import { UNKNOWN } from '../../common/unknown.js';
import { ESCAPE, unescape } from './strings.js';
import type { Spend } from './tree.js';

export type Dialect = 'perl' | 'ruby';

export interface Token {
  type: 'word' | 'variable' | 'number' | 'symbol' | 'string' | 'words' | 'command' | 'glob' | 'pattern' | 'end';
  /** Empty for quoted things, so that no string is ever taken for a keyword or a bracket. */
  text: string;
  /** Of quoted things: literal text, and the tokens of each interpolation. */
  parts: (string | Token[])[];
  afterSpace: boolean;
}

const SYNTAX = {
  perl: {
    space: /(?:\s|#.*(?!.))+/y,
    word: /[A-Za-z_\uFFFE\uFFFF][\w\uFFFE\uFFFF]*(?:::\w+)*/y,
    variable: /(?:\$#?|@)\$*\w+(?:::\w+)*|[$@]\{\w+\}|\$[^\s\w{);]/y,
    interpolation: /[$@]\{\w+\}|@[A-Za-z_]\w*|\$\$?\w+(?:(?:->)?(?:\[-?\$?\w+\]|\{['$]?\w+'?\}))*|\$\$/y,
    documentation: /(?<=^|\n)=[a-z][^]*?(?:\n=cut.*|$)/y,
  },
  ruby: {
    space: /[ \t\r]+|\\\n|#.*|\n(?=[ \t]*&?\.[a-z])/y,
    word: /[A-Za-z_\uFFFE\uFFFF][\w\uFFFE\uFFFF]*(?:[?!](?!=))?/y,
    variable: /(?:\$|@@?)\w+|\$\S/y,
    interpolation: /#[$@][A-Za-z_]\w*/y,
    documentation: /(?<=^|\n)=begin[^]*?(?:\n=end.*|$)/y,
  },
};
const NUMBER = /0[xob][\da-f_]+|\d[\d_]*(?:\.\d+)?/iy;
const SYMBOL = /<=>|\|\|=|&&=|\/\/=|===?|\.\.\.?|[=!]~|[-+*/.|!<>]=|=>|->|::|&\.|&&|\|\||\/\/|<<|>>|\+\+|--|\*\*|[^]/y;
const HEREDOC = /<<([~-]?)(?: ?(["'`])([^\n"'`]*)\2|([A-Za-z_]\w*))/y;
const PERL_QUOTE = /(?<!->|-(?=s\b)|[{-]\s?(?=\w+\s?\})|sub )(q[qwxr]?|m|s|tr|y)(?!\s*=>|\s+#|::)\s*([^\w\s;)])/y;
const RUBY_QUOTE = /%([qQwWiIxrs]?)([^\w\s=])/y;
const STICKY_ESCAPE = new RegExp(ESCAPE, 'y');
const CLOSERS: Partial<Record<string, string>> = { '(': ')', '[': ']', '{': '}', '<': '>' };
const QUOTED: Partial<Record<string, Token['type']>> = {
  ...{ '`': 'command', qx: 'command', x: 'command', qw: 'words', w: 'words', W: 'words', i: 'words', I: 'words' },
  ...{ '/': 'pattern', m: 'pattern', qr: 'pattern', r: 'pattern', s: 'pattern', tr: 'pattern', y: 'pattern' },
};
const VERBATIM = new Set(["'", 'q', 'qw', 'w', 'i', 'tr', 'y']);
const BEFORE_OPERAND = /^(?:if|elsif|unless|while|until|when|and|or|not|return|split|grep|my|our|local)$/;

export class Tokenizer {
  private at = 0;
  /** Heredocs whose bodies start on the next line. */
  private readonly heredocs: { token: Token; opening: RegExpExecArray }[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly source: string,
    private readonly spend: Spend,
  ) {
    spend(source.length);
  }

  /** Reads to the end, or inside an interpolation to its closing brace. */
  tokens(nested = false): Token[] {
    const tokens: Token[] = [];
    for (let depth = 0; ;) {
      const afterSpace = this.skipSpace();
      if (this.at >= this.source.length || this.take(/__(?:END|DATA)__\b/y)) return tokens;
      const token = this.token(tokens.at(-1), afterSpace);
      depth += Number(token.text === '{') - Number(token.text === '}');
      if (nested && depth < 0) return tokens;
      token.afterSpace = afterSpace;
      if (token.text === '\n') this.readHeredocs();
      if (token.text !== '\n' || this.dialect === 'ruby') tokens.push(token);
    }
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.source);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private skipSpace(): boolean {
    const from = this.at;
    // A line break comes out as a token while a heredoc waits for it.
    const space = this.heredocs.length > 0 ? /(?:[ \t\r]|#.*(?!.))+/y : SYNTAX[this.dialect].space;
    while (this.take(space) ?? this.take(SYNTAX[this.dialect].documentation)) this.spend(1);
    return this.at > from;
  }

  /** Whether `/`, `%` or `<` would open something here, as in `puts /x/`, and not be an operator, as in `a / x`. */
  private expectsOperand(previous: Token | undefined, afterSpace: boolean): boolean {
    if (!previous || BEFORE_OPERAND.test(previous.text)) return true;
    if (previous.type === 'symbol') return !/^(?:[)\]}]|\+\+|--)$/.test(previous.text);
    return previous.type === 'word' && afterSpace && !/[\s=]/.test(this.source.charAt(this.at + 1));
  }

  private token(previous: Token | undefined, afterSpace: boolean): Token {
    this.spend(1);
    const make = (type: Token['type'], text: string, parts: Token['parts'] = []): Token => ({
      type,
      text,
      parts,
      afterSpace,
    });
    const perl = this.dialect === 'perl';
    const operand = this.expectsOperand(previous, afterSpace);

    const opening = (perl || (operand && this.source[this.at + 2] !== ' ')) && this.take(HEREDOC);
    if (opening) {
      const token = make(opening[2] === '`' ? 'command' : 'string', '');
      this.heredocs.push({ token, opening });
      return token;
    }
    const quote =
      this.take(operand ? /["'`/]/y : /["'`]/y) ?? (perl ? this.take(PERL_QUOTE) : operand && this.take(RUBY_QUOTE));
    if (quote) {
      const [whole, style = whole, open = whole] = quote;
      const type = QUOTED[style] ?? 'string';
      const parts = this.quoted(open, !VERBATIM.has(style) && open !== "'", type === 'pattern');
      if (perl && /^(?:s|tr|y)$/.test(style))
        this.quoted(open in CLOSERS ? (this.take(/\s*(\S)/y)?.[1] ?? open) : open, false);
      if (type === 'pattern') this.take(/[a-z]*/y);
      return make(type, '', parts);
    }
    const glob = perl && operand && this.take(/<([^\s<>=][^\n<>]*)?>/y);
    if (glob) {
      const inside = glob[1] ?? '';
      return /^\$?\w*$/.test(inside) ? make('pattern', '', [UNKNOWN]) : make('glob', '', this.interpolated(inside));
    }
    const symbol = !perl && (this.take(/(?<![:\w]):([A-Za-z_]\w*[?!]?)/y) ?? (operand && this.take(/\?(["'`#/])/y)));
    if (symbol) return make('string', '', [symbol[1] ?? '']);

    const variable = this.take(SYNTAX[this.dialect].variable) ?? (perl && operand && this.take(/%\$*\w+/y));
    if (variable) return make('variable', variable[0].replace(/^(.)\{(\w+)\}$/, '$1$2'));
    const word = this.take(SYNTAX[this.dialect].word);
    if (word) {
      const isKey = perl ? this.take(/(?=\s*=>)/y) : this.take(/(?=:(?!:))/y) && previous?.text !== '?';
      return isKey ? make('string', '', [word[0]]) : make('word', word[0]);
    }
    const number = this.take(NUMBER);
    return number ? make('number', number[0]) : make('symbol', this.take(SYMBOL)?.[0] ?? '');
  }

  /** Reads up to the closer of `open`, or to the end if there is no `open`. */
  private quoted(open: string, interpolates: boolean, isPattern = false): Token['parts'] {
    const close = CLOSERS[open] ?? open;
    const parts: Token['parts'] = [];
    let text = '';
    for (let depth = 1; this.at < this.source.length;) {
      const escape = this.take(STICKY_ESCAPE)?.[0];
      const code = !escape && interpolates && this.interpolation(close, isPattern);
      if (escape) {
        const verbatim = ['\\', open, close].includes(escape.slice(1)) ? escape.slice(1) : escape;
        text += interpolates ? unescape(escape, false) : verbatim;
      } else if (code) {
        parts.push(text, code);
        text = '';
      } else {
        const character = this.source.charAt(this.at++);
        depth += character === close ? -1 : Number(character === open);
        if (depth === 0) break;
        text += character;
      }
    }
    return [...parts, text];
  }

  private interpolation(close: string, isPattern: boolean): Token[] | undefined {
    if (!'$@#'.includes(this.source.charAt(this.at)) || this.source[this.at] === close) return undefined;
    if (this.dialect === 'perl' && isPattern) return undefined;
    const simple = this.take(SYNTAX[this.dialect].interpolation)?.[0];
    if (simple) return new Tokenizer(this.dialect, simple.replace(/^#/, ''), this.spend).tokens();
    return this.take(this.dialect === 'perl' ? /[$@]\{/y : /#\{/y) ? this.tokens(true) : undefined;
  }

  private interpolated(text: string): Token['parts'] {
    return new Tokenizer(this.dialect, text, this.spend).quoted('', true);
  }

  private readHeredocs(): void {
    for (const { token, opening } of this.heredocs.splice(0)) {
      const [, indented, quote, quotedTag, tag = quotedTag] = opening;
      const lines: string[] = [];
      while (this.at < this.source.length) {
        const line = this.take(/([^\n]*)\n?/y)?.[1] ?? '';
        if ((indented ? line.trim() : line.trimEnd()) === tag) break;
        lines.push(`${line}\n`);
      }
      const margins = indented === '~' ? lines.map((line) => line.search(/\S/)).filter((margin) => margin >= 0) : [0];
      const margin = margins.reduce((least, next) => Math.min(least, next), Infinity);
      const body = lines.map((line) => line.slice(margin) || '\n').join('');
      token.parts = quote === "'" ? [body] : this.interpolated(body);
    }
  }
}

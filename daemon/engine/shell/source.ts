/** Where a text starts: in the call's own text, or in one of the agent's files. */
export interface Origin {
  line: number;
  file?: string;
}

/** A script or program being read. It turns a position in the text into the place where that is written. */
export class Source {
  private newlines?: number[];

  /** Text that was put together at run time is given as '', so that all of it counts as written at its origin. */
  constructor(
    private readonly text: string,
    private readonly origin: Origin,
  ) {}

  originAt(position: number): Origin {
    const newlines = (this.newlines ??= newlinesIn(this.text));
    let low = 0;
    let high = newlines.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((newlines[middle] ?? 0) < position) low = middle + 1;
      else high = middle;
    }
    return { file: this.origin.file, line: this.origin.line + low };
  }
}

export function newlinesIn(text: string): number[] {
  const positions = [];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) positions.push(at);
  return positions;
}

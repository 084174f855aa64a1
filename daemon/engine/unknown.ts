// Words are plain strings. What the text does not fix is marked inside them by a Unicode noncharacter, so that
// `bash -c "rm -rf $DIR"` can be parsed a second time with its gap still in place.

/** Stands for text that only running the command would reveal. */
export const UNKNOWN = '\uFFFF';

/** Unknown text that came from the network. */
export const DOWNLOAD = '\uFFFE';

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN) && !text.includes(DOWNLOAD);
}

export function showUnknown(text: string): string {
  return text.replaceAll(UNKNOWN, '<unknown>').replaceAll(DOWNLOAD, '<download>');
}

// Words are plain strings. What the text does not fix is marked inside them by a Unicode noncharacter, so that
// `bash -c "rm -rf $DIR"` can be parsed a second time with its gap still in place.

/** Stands for text that only running the command would reveal. */
export const UNKNOWN = '\uFFFF';

/** Unknown text that came from the network. */
export const DOWNLOAD = '\uFFFE';

/** The unknown name of a file or folder that holds nothing, as `find -empty` picks. */
export const EMPTY = `${UNKNOWN}\uFDD1`;

/** Stands before a pattern whose names a program has listed, hidden ones included. An invocation's words never hold it. */
export const WITH_HIDDEN = '\uFDD2';

/** Every name in a folder. */
export const EVERY_NAME = `${WITH_HIDDEN}*`;

export function withoutHiddenMark(text: string): string {
  return text.replaceAll(WITH_HIDDEN, '');
}

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN) && !text.includes(DOWNLOAD);
}

export function showUnknown(text: string): string {
  return withoutHiddenMark(text)
    .replace(RANDOM_PART, '<random>')
    .replaceAll(EMPTY, UNKNOWN)
    .replaceAll(UNKNOWN, '<unknown>')
    .replaceAll(DOWNLOAD, '<download>');
}

const RANDOM_PART = /\uFFFF\uFDD0\d{1,9}\uFDD0/g;

/** The letters that mktemp picks. They are unknown, but numbered, so that each temporary name equals only itself. */
export function randomPart(serial: number): string {
  return `${UNKNOWN}\uFDD0${serial}\uFDD0`;
}

/** Whether text is known but for the random parts of temporary names, which hold no slash, blank or wildcard. */
export function isFixed(text: string): boolean {
  return isKnown(text) || isKnown(text.replace(RANDOM_PART, ''));
}

/** Whether an absolute path is a given temporary path, such as one from mktemp, or is surely inside it. */
export function isInTemporary(path: string, temporary: string): boolean {
  if (!path.startsWith(temporary)) return false;
  const [sameName, ...below] = path.slice(temporary.length).split('/');
  return sameName === '' && below.every((name) => name !== '..' && isFixed(name));
}

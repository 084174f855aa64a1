import { Recent } from './recent.js';

/** Works a value out once for each object. The object must be one that is replaced, and never changed in place. */
export function onceEach<K extends object, V>(work: (key: K) => V): (key: K) => V {
  const values = new WeakMap<K, V>();
  return (key) => {
    if (!values.has(key)) values.set(key, work(key));
    return values.get(key) as V;
  };
}

const MAX_FOLDERS = 256;

/** Works a value out once for each folder, so that every call need not join the same paths again. */
export function onceEachFolder<V extends object>(work: (folder: string) => V): (folder: string) => V {
  const values = new Recent<string, V>(MAX_FOLDERS);
  return (folder) => values.get(folder) ?? values.set(folder, work(folder));
}

export function lazily<V>(work: () => V): () => V {
  let result: { value: V } | undefined;
  return () => (result ??= { value: work() }).value;
}

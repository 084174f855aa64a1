/** Works a value out once for each object. The object must be one that is replaced, and never changed in place. */
export function onceEach<K extends object, V>(work: (key: K) => V): (key: K) => V {
  const values = new WeakMap<K, V>();
  return (key) => {
    if (!values.has(key)) values.set(key, work(key));
    return values.get(key) as V;
  };
}

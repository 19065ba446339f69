/** `structuredClone` as code for QuickJS, which has none. Like the standard one, it keeps cycles and refuses functions. */
export const STRUCTURED_CLONE = `(root) => {
  const copies = new Map();
  const errors = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

  function refuse(kind) {
    throw Object.assign(new Error('a ' + kind + ' cannot be cloned'), { name: 'DataCloneError' });
  }

  // All of the copy but its members, which may lead back to it.
  function begin(value, kind) {
    switch (kind) {
      case 'Object': return {};
      case 'Array': return new Array(value.length);
      case 'Map': return new Map();
      case 'Set': return new Set();
      case 'Date': return new Date(value.getTime());
      case 'RegExp': return new RegExp(value.source, value.flags);
      case 'ArrayBuffer': return value.slice(0);
      case 'Boolean': case 'Number': case 'String': case 'BigInt': return Object(value.valueOf());
      case 'Error': return new (errors.find(({ name }) => name === value.name) ?? Error)(value.message);
    }
    if (!ArrayBuffer.isView(value)) refuse(kind);
    return new globalThis[kind](clone(value.buffer), value.byteOffset, value.length ?? value.byteLength);
  }

  function clone(value) {
    const type = typeof value;
    if (type === 'function' || type === 'symbol') refuse(type);
    if (type !== 'object' || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const prototype = Object.getPrototypeOf(value);
    const kind = prototype === Object.prototype ? 'Object' : Object.prototype.toString.call(value).slice(8, -1);
    const copy = begin(value, kind);
    copies.set(value, copy);
    if (kind === 'Map') for (const [key, member] of value) copy.set(clone(key), clone(member));
    if (kind === 'Set') for (const member of value) copy.add(clone(member));
    if (kind === 'Error') {
      copy.stack = value.stack;
      if ('cause' in value) Object.defineProperty(copy, 'cause', { value: clone(value.cause), writable: true });
    }
    if (kind === 'Object' || kind === 'Array') {
      for (const key of Object.keys(value)) {
        const member = clone(value[key]);
        if (key !== '__proto__') copy[key] = member;
        else Object.defineProperty(copy, key, { value: member, writable: true, enumerable: true, configurable: true });
      }
    }
    return copy;
  }

  return clone(root);
}`;

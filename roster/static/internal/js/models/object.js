// The parts of Object, Map and Set that are built on the rest.
module.exports = {
  fromEntries(entries) {
    const object = {};
    for (const entry of entries) object[entry[0]] = entry[1];
    return object;
  },
  groupBy(values, keyOf) {
    const groups = Object.create(null);
    for (const [i, value] of [...values].entries()) {
      const key = keyOf(value, i);
      groups[key] = [...(groups[key] ?? []), value];
    }
    return groups;
  },
  getOwnPropertyDescriptors(object) {
    const descriptors = {};
    for (const key of Reflect.ownKeys(object)) descriptors[key] = Object.getOwnPropertyDescriptor(object, key);
    return descriptors;
  },
  __defineGetter__(key, get) { Object.defineProperty(this, key, { get, enumerable: true }); },
  __defineSetter__(key, set) { Object.defineProperty(this, key, { set, enumerable: true }); },

  forEach(visit, self) {
    if (this instanceof Map) for (const [key, value] of this) visit.call(self, value, key, this);
    else for (const value of this) visit.call(self, value, value, this);
  },
};

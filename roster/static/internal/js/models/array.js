// The methods of arrays that are built on the rest.
const position = (i, { length }) => (i < 0 ? Math.max(length + i, 0) : Math.min(i, length));

module.exports = {
  findLast(test) { return this[this.findLastIndex(test)]; },
  findLastIndex(test) {
    for (let i = this.length - 1; i >= 0; i--) if (test(this[i], i, this)) return i;
    return -1;
  },
  lastIndexOf(value, from = Infinity) { return this.findLastIndex((v, i) => v === value && i <= position(from, this)); },
  reduceRight(step, ...start) {
    return this.slice().reverse().reduce((total, v, i) => step(total, v, this.length - 1 - i, this), ...start);
  },
  toReversed() { return [...this].reverse(); },
  toSorted(compare) { return [...this].sort(compare); },
  toSpliced(...args) {
    const copy = [...this];
    copy.splice(...args);
    return copy;
  },
  with(i, value) { return this.toSpliced(i, 1, value); },
  copyWithin(target, start, end) {
    const at = position(target, this);
    for (const [i, value] of this.slice(start, end).slice(0, this.length - at).entries()) this[at + i] = value;
    return this;
  },
  fill(value, start = 0, end = this.length) {
    for (let i = position(start, this); i < position(end, this); i++) this[i] = value;
    return this;
  },
};

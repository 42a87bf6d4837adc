// Buffers that hold UTF-8 text. All else about bytes is unknown.
const host = require("./host");

const bytes = host.unknown("the bytes of a Buffer", "object");
const isUTF8 = (encoding) => encoding === undefined || encoding === "utf8" || encoding === "utf-8";

class Buffer {
  #text;
  /** @param {string} text */
  constructor(text) { this.#text = text; }

  // Where a position is known, it is the same in bytes and in characters.
  #measure(measure, ...args) {
    return host.isUnknown(this.#text) || /[^\t-~]/.test(this.#text) ? bytes.measure(this.#text, ...args) : measure(this.#text);
  }
  get length() { return this.#measure((text) => text.length); }
  toString(encoding, ...range) {
    return isUTF8(encoding) ? (range.length > 0 ? `${this.subarray(...range)}` : this.#text) : `${bytes.toString(this.#text, encoding)}`;
  }
  valueOf() { return this; }
  subarray(start, end) { return this.#measure((text) => new Buffer(text.slice(start, end))); }
  slice(start, end) { return this.subarray(start, end); }
  indexOf(part, from = 0) {
    const sought = typeof part === "number" ? String.fromCharCode(part) : `${part}`;
    return this.#measure((text) => text.indexOf(sought, from < 0 ? text.length + from : from), part);
  }
  includes(part, from) { return this.indexOf(part, from) >= 0; }

  static isBuffer(value) { return value instanceof Buffer; }
  static alloc(size) { return size === 0 ? new Buffer("") : bytes.alloc(size); }
  static byteLength(value, encoding) { return Buffer.from(value, encoding).length; }
  static from(value, encoding) {
    const isText = !host.isUnknown(value) && (value instanceof Buffer || (typeof value === "string" && isUTF8(encoding)));
    return isText ? new Buffer(`${value}`) : bytes.from(value, encoding);
  }
  static concat(list, length) { return length === undefined ? new Buffer(list.join("")) : bytes.concat(list, length); }
}
Object.setPrototypeOf(Buffer, bytes);
Object.setPrototypeOf(Buffer.prototype, bytes);

module.exports = host.module({ Buffer }, "the module node:buffer");

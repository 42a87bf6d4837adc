// node:events. It is a function, since old code calls it on its own object.
const host = require("./host");

function EventEmitter() {}

function listenersOf(emitter) {
  emitter._events ??= new Map();
  return emitter._events;
}

function onlyOnce(emitter, event, listener) {
  const once = (...args) => listener.apply(emitter.off(event, once), args);
  return Object.assign(once, { listener });
}

Object.assign(EventEmitter.prototype, {
  listeners(event) { return listenersOf(this).get(event) ?? []; },
  eventNames() { return [...listenersOf(this).keys()].filter((event) => this.listenerCount(event) > 0); },
  listenerCount(event) { return this.listeners(event).length; },
  on(event, listener) {
    listenersOf(this).set(event, [...this.listeners(event), listener]);
    return this;
  },
  prependListener(event, listener) {
    listenersOf(this).set(event, [listener, ...this.listeners(event)]);
    return this;
  },
  once(event, listener) { return on.call(this, event, onlyOnce(this, event, listener)); },
  prependOnceListener(event, listener) { return this.prependListener(event, onlyOnce(this, event, listener)); },
  off(event, listener) {
    listenersOf(this).set(event, this.listeners(event).filter((l) => l !== listener && l.listener !== listener));
    return this;
  },
  removeAllListeners(event) {
    if (event === undefined) listenersOf(this).clear();
    else listenersOf(this).delete(event);
    return this;
  },
  emit(event, ...args) {
    const listeners = this.listeners(event);
    if (event === "error" && listeners.length === 0) throw args[0];
    for (const listener of listeners) listener.apply(this, args);
    return listeners.length > 0;
  },
  setMaxListeners() { return this; },
  getMaxListeners: () => 10,
});
const { on, off } = EventEmitter.prototype;
Object.assign(EventEmitter.prototype, { addListener: on, removeListener: off });

module.exports = host.module(
  Object.assign(EventEmitter, {
    EventEmitter,
    once: (emitter, event) => new Promise((resolve) => emitter.once(event, (...args) => resolve(args))),
    setMaxListeners() {},
    on: host.unknown("the module node:events", "object"),
    getEventListeners: host.unknown("the module node:events", "object"),
  }),
  "the module node:events",
);

// node:url. A URL that its parser would have to repair or escape is unknown.
const host = require("./host");
const { normalize } = require("./path");

const defaultPorts = { "http:": "80", "https:": "443", "ws:": "80", "wss:": "443", "ftp:": "21", "file:": "" };
const plain = /^([a-z][a-z\d+.-]*:)\/\/(?:([\w.~%-]+)(?::([\w.~%-]+))?@)?((?:[a-z\d_-]+\.)*[a-z][a-z\d_-]*|127\.0\.0\.1|0\.0\.0\.0|)(?::([1-9]\d{0,3}))?(\/[\w!$&()*+,./:;=@~%-]*)?(\?[\w!$&()*+,./:;=@~%?-]+)?(#[\w/-]+)?$/;
const hasScheme = (text) => /^\s*[a-z][a-z\d+.-]*:/i.test(text);

/** @type {(text: string, base: URL) => string} */
function within(text, { protocol, href, pathname }) {
  const root = href.slice(0, href.indexOf("/", protocol.length + 2));
  if (/^([?#\s]|\/\/|$)/.test(text) || pathname[0] !== "/") return `${host.derive(text, href)}`;
  return root + (text[0] === "/" ? "" : pathname.slice(0, pathname.lastIndexOf("/") + 1)) + text;
}

class URL {
  constructor(given, base) {
    let text = `${given}`;
    if (!host.isUnknown(text) && !hasScheme(text)) {
      if (base === undefined) throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL" });
      text = within(text, new URL(base));
    }
    const parts = !host.isUnknown(text) && plain.exec(text);
    const [, protocol, username = "", password = "", hostname, port = "", path = "", search = "", hash = ""] = parts || [];
    if (!parts || (hostname === "") !== (protocol === "file:") || /%2e|\/\/.*\/\./i.test(path)) {
      const url = host.derive(text, host.unknown("a URL"));
      host.mayThrow(url);
      for (const name of "protocol username password hostname port pathname search hash host origin href".split(" ")) {
        Object.defineProperty(this, name, { value: `${url[name]}`, writable: true });
      }
      return;
    }
    const pathname = path.includes("/.") ? normalize(path.replace(/\/\.\.?$/, "$&/")) : path || (protocol in defaultPorts ? "/" : "");
    Object.assign(this, { protocol, username, password, hostname, port: port === defaultPorts[protocol] ? "" : port, pathname, search, hash });
  }
  static canParse(text, base) {
    try {
      return !!new URL(text, base);
    } catch {
      return false;
    }
  }
  get searchParams() {
    this.search = `${host.unknown("the query of a URL")}`;
    return host.unknown("the query of a URL", "object");
  }
  get host() { return this.port ? `${this.hostname}:${this.port}` : this.hostname; }
  get origin() { return defaultPorts[this.protocol] ? `${this.protocol}//${this.host}` : "null"; }
  get href() {
    const user = this.username && `${this.username}${this.password && ":"}${this.password}@`;
    return `${this.protocol}//${user}${this.host}${this.pathname}${this.search}${this.hash}`;
  }
  toString() { return this.href; }
  toJSON() { return this.href; }
}

module.exports = host.module(
  {
    URL,
    fileURLToPath: (url) => decodeURIComponent(new URL(url).pathname),
    pathToFileURL: (path) => new URL(`file://${encodeURI(host.absolute(path))}${path.endsWith("/") ? "/" : ""}`),
  },
  "the module node:url",
);

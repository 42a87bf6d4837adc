// node:fs, on the files of the process.
const host = require("./host");
const { dirname, basename, join } = require("./path");

const message = host.unknown("the message of an error", "string");
const files = host.unknown("the module node:fs", "object");

/** @type {(code: string) => never} */
function fail(code) {
  throw Object.assign(new Error(message), { code });
}

/** @type {(path: unknown, kind?: string, code?: string) => string} */
function expect(path, kind, code) {
  if (path === undefined || path === null) fail("ERR_INVALID_ARG_TYPE");
  const found = host.kind(path) ?? fail("ENOENT");
  return !kind || found === kind ? found : fail(code);
}

/** @type {(path: unknown, content: unknown) => void} */
function write(path, content) {
  expect(dirname(host.absolute(path)), "folder", "ENOTDIR");
  if (host.kind(path) === "folder") fail("EISDIR");
  host.write(path, content);
}

/** @type {(path: unknown, follows: boolean, fields?: object) => object} */
function describe(path, follows, fields) {
  const isLink = () => !follows && host.real(path) !== join(host.real(dirname(host.absolute(path))), basename(host.absolute(path)));
  const is = (kind) => () => !isLink() && host.kind(path) === kind;
  return Object.setPrototypeOf({ isFile: is("file"), isDirectory: is("folder"), isSymbolicLink: isLink, ...fields }, files.stats);
}

const stat = (follows) => (path, options) => (options?.throwIfNoEntry === false && !host.kind(path) ? undefined : expect(path) && describe(path, follows));

function list(path, options, prefix = "") {
  expect(path, "folder", "ENOTDIR");
  const names = host.list(path);
  const entries = names.map((name) => (options?.withFileTypes ? describe(`${path}/${name}`, false, { name, parentPath: path, path }) : prefix + name));
  const folders = options?.recursive ? names.filter((name) => !host.isUnknown(name) && host.kind(`${path}/${name}`) === "folder") : [];
  return entries.concat(...folders.map((name) => list(join(`${path}`, name), options, `${prefix}${name}/`)));
}

/** Fails where a path leads through a file. @type {(path: unknown) => void} */
function descend(path) {
  for (let above = host.absolute(path); !host.isUnknown(above) && above !== "/"; ) {
    above = dirname(above);
    const kind = host.kind(above);
    if (!host.isUnknown(kind) && kind === "file") fail("ENOTDIR");
    if (kind) return;
  }
}

function remove(path, options) {
  descend(path);
  if (!options?.force) expect(path);
  host.remove(path);
}

function copy(from, to, options) {
  if (Object.keys(options ?? {}).some((name) => name !== "recursive") || host.isUnknown(expect(from))) return host.mayChangeFiles(files.cp);
  if (expect(from) === "file") return host.write(to, host.read(from));
  host.mkdir(to);
  for (const name of host.list(from)) copy(`${from}/${name}`, `${to}/${name}`);
}

const operations = {
  access: (path, mode) => expect(path) && (mode ? files.access(path) : undefined),
  readFile(path, options) {
    expect(path, "file", "EISDIR");
    const encoding = typeof options === "string" ? options : options?.encoding;
    const content = new Buffer(host.read(path));
    return encoding ? content.toString(encoding) : content;
  },
  readdir: (path, options) => list(path, options),
  realpath: (path) => expect(path) && host.real(path),
  stat: stat(true),
  lstat: stat(false),
  mkdir(path, options) {
    descend(path);
    if (!options?.recursive) expect(dirname(host.absolute(path)));
    if (options?.recursive ? host.kind(path) === "file" : host.kind(path)) fail("EEXIST");
    if (!host.kind(path)) host.mkdir(path);
  },
  writeFile(path, content, options) {
    if (options?.flag?.includes("x") && host.kind(path)) fail("EEXIST");
    write(path, options?.flag?.includes("a") ? `${host.read(path) ?? ""}${content}` : `${content}`);
  },
  appendFile: (path, content) => operations.writeFile(path, content, { flag: "a" }),
  copyFile: (from, to) => expect(from, "file", "EISDIR") && write(to, host.read(from)),
  cp: copy,
  rename(from, to) {
    copy(from, to);
    remove(from);
  },
  unlink: (path) => (describe(path, false).isDirectory() ? fail("EISDIR") : remove(path)),
  rm: (path, options) => (!options?.recursive && describe(path, false).isDirectory() ? fail("ERR_FS_EISDIR") : remove(path, options)),
  rmdir: remove,
  open(path, flags = "r") {
    if (flags === "r") expect(path);
    else write(path, files.content);
    return files.open(path);
  },
  truncate: (path) => write(path, files.content),
  link: () => host.mayChangeFiles(files.link),
  symlink: () => host.mayChangeFiles(files.symlink),
};

const fs = {
  existsSync: (path) => !!path && !!host.kind(path),
  createWriteStream(path) {
    host.write(path, files.content);
    return files.createWriteStream(path);
  },
};
const promises = {};
for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = operation;
  promises[name] = (...args) => new Promise((resolve) => setImmediate(resolve)).then(() => operation(...args));
  fs[name] = (...args) => {
    const callback = args.pop();
    promises[name](...args).then((result) => callback(null, result), callback);
  };
}
fs.realpathSync.native = fs.realpathSync;
fs.promises = host.module(promises, "the module node:fs/promises");

module.exports = host.module(fs, "the module node:fs");

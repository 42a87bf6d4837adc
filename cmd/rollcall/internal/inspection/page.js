// @ts-check
/** @typedef {[name: string, size: number, wasted: number, children?: Entry[]]} Entry */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @type {Entry[][]} the root of each layer of each image */
const trees = JSON.parse(document.getElementById("trees")?.textContent ?? "[]");
const sections = [...document.querySelectorAll("section")];
const labelHeight = 16;
const smallestArea = 30;
const mostRows = 1000;

/** @type {(bytes: number) => string} */
function size(bytes) {
  let value = bytes;
  let unit = 0;
  for (; value >= 999.95; unit++) value /= 1000;
  return unit ? `${value.toFixed(1)} ${" kMGTPE"[unit]}B` : `${bytes} B`;
}

/** @type {(parent: Element, tag: string, text?: string, className?: string) => HTMLElement} */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** @type {(element: Element, route: string[]) => void} */
function link(element, route) {
  element.setAttribute("href", `#${route.map(encodeURIComponent).join("/")}`);
}

/**
 * A squarified treemap: each strip grows while that makes its boxes squarer.
 * @type {(entries: Entry[], bytes: number, box: Box) => Generator<[Entry, Box]>}
 */
function* tile(entries, bytes, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / bytes;
  const shown = entries.filter((entry) => entry[1] * scale >= smallestArea);
  const areas = shown.map((entry) => entry[1] * scale);
  for (let start = 0, end = 1; start < areas.length; start = end++) {
    const side = Math.min(width, height);
    /** @type {(sum: number, last: number) => number} */
    const worst = (sum, last) => Math.max((side / sum) ** 2 * areas[start], (sum / side) ** 2 / areas[last]);
    let sum = areas[start];
    while (end < areas.length && worst(sum + areas[end], end) <= worst(sum, end - 1)) sum += areas[end++];
    const thickness = sum / side;
    const upright = width >= height;
    for (let i = start, offset = 0; i < end; i++) {
      const length = areas[i] / thickness;
      yield [shown[i], upright ? { x, y: y + offset, width: thickness, height: length } : { x: x + offset, y, width: length, height: thickness }];
      offset += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
}

/** @type {(map: Element, folder: Entry, route: string[], within: Box, depth: number) => void} */
function draw(map, folder, route, within, depth) {
  for (const [entry, box] of tile(folder[3] ?? [], folder[1], within)) {
    const [name, bytes, wasted, children] = entry;
    const here = [...route, name];
    const opened = children && depth < 3 && box.width > 60 && box.height > 3 * labelHeight;
    const cell = add(map, "a", box.width > 30 && box.height > labelHeight ? `${name}${children ? "/" : ""} ${size(bytes)}` : "");
    cell.tabIndex = -1; // the list beside the map has the same links
    cell.title = `/${here.slice(2).join("/")}\n${size(bytes)}, ${size(wasted)} wasted`;
    if (children || depth > 0) link(cell, children ? here : route);
    Object.assign(cell.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
    cell.style.setProperty("--shade", `${children ? 12 + 7 * depth : 42}%`);
    cell.style.setProperty("--wasted", `${opened ? 0 : (100 * wasted) / bytes}%`);
    if (opened) draw(map, entry, here, { x: box.x + 3, y: box.y + labelHeight + 1, width: box.width - 6, height: box.height - labelHeight - 4 }, depth + 1);
  }
}

/** @type {(list: Element, entries: Entry[], route: string[]) => void} */
function listEntries(list, entries, route) {
  for (const [name, bytes, wasted, children] of entries.slice(0, mostRows)) {
    const row = add(list, "tr");
    const label = add(add(row, "td", "", "name"), children ? "a" : "span", children ? `${name}/` : name);
    label.title = name;
    if (children) link(label, [...route, name]);
    add(row, "td", wasted ? size(wasted) : "", "number removed").title = "wasted";
    add(row, "td", size(bytes), "number");
  }
  if (entries.length > mostRows) add(add(list, "tr"), "td", `and ${entries.length - mostRows} smaller`, "dim");
}

/** @type {(image: number, layer: number, names: string[]) => void} */
function show(image, layer, names) {
  const [browser, trail, map, list] = [".browser", "nav", ".map", ".entries tbody"].map((part) => /** @type {HTMLElement} */ (sections[image].querySelector(part)));
  browser.hidden = false;
  for (const part of [trail, map, list]) part.replaceChildren();
  for (const [i, row] of sections[image].querySelectorAll(".layers tbody tr").entries()) row.ariaCurrent = i === layer ? "true" : null;
  let folder = trees[image][layer];
  const route = [`${image + 1}`, `${layer + 1}`];
  link(add(trail, "a", `layer ${layer + 1}`), route);
  for (const name of names) {
    const next = folder[3]?.find((entry) => entry[0] === name && entry[3]);
    if (!next) break;
    folder = next;
    route.push(name);
    trail.append(" / ");
    link(add(trail, "a", name), route);
  }
  add(trail, "span", ` ${size(folder[1])}, ${size(folder[2])} wasted`, "dim");
  listEntries(list, folder[3] ?? [], route);
  draw(map, folder, route, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }, 0);
}

/**
 * The address names what is shown, as #IMAGE/LAYER/FOLDER/…, so that Back works.
 * Without one, each image shows its largest layer.
 * @returns {void}
 */
function update() {
  const [image, layer, ...names] = location.hash.slice(1).split("/");
  for (const [i, layers] of trees.entries()) {
    const sizes = layers.map((root) => root[1]);
    if (Number(image) === i + 1 && layers[Number(layer) - 1]) show(i, Number(layer) - 1, names.map(decodeURIComponent));
    else if (layers.length > 0) show(i, sizes.indexOf(Math.max(...sizes)), []);
  }
}

addEventListener("hashchange", update);
addEventListener("resize", update);
update();

// A work is some files with the choices made for them. Each is stored under a key of its own, so
// that opening one, in this window or another, never overwrites another.
import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { isFileName, NO_CHOICES } from "../roles.js";

const PREFIX = "gcsim-playground/work/";
const LAST = "gcsim-playground/last";

export const MOST_BYTES = 1e6; // in a link, or in the files that are opened at once

const isText = (value) => typeof value === "string";

// Takes only what a work may hold: a link may have been made by anyone.
function revive({ id, title, origin, files, tab, choices }) {
  const isSound = ([name, text]) => isText(name) && isFileName(name) && isText(text);
  if (!isText(title) || files.length === 0 || !files.every(isSound)) throw new Error("no work");
  const work = { id, title, origin, files: new Map(files), tab, choices: { ...NO_CHOICES } };
  for (const name of Object.keys(NO_CHOICES)) {
    if (isText(choices[name])) work.choices[name] = choices[name];
  }
  if (!work.files.has(tab)) work.tab = files[0][0];
  return work;
}

const serialise = (work) => JSON.stringify({ ...work, files: [...work.files] });

export const haveSameFiles = (a, b) =>
  JSON.stringify([...a.files]) === JSON.stringify([...b.files]);

// `origin` is the id of the example that a work began as.
export const fromExample = (example) =>
  revive({ ...example, title: `${example.group}: ${example.title}`, origin: example.id });

// A browser may refuse storage altogether, or be full. Works then last as long as the window.
const unstored = new Map();

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function load(id) {
  return unstored.get(id) ?? attempt(() => revive(JSON.parse(localStorage.getItem(PREFIX + id))));
}

export function loadAll() {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  return [...new Set([...ids, ...unstored.keys()])].sort().flatMap((id) => load(id) ?? []);
}

// Returns whether the work will survive a reload.
export function save(work) {
  unstored.set(work.id, work);
  attempt(() => {
    localStorage.setItem(PREFIX + work.id, serialise(work));
    unstored.delete(work.id);
  });
  return !unstored.has(work.id);
}

export function remove(id) {
  unstored.delete(id);
  attempt(() => localStorage.removeItem(PREFIX + id));
}

export const hasUnstored = () => unstored.size > 0;
export const lastOpened = () => attempt(() => localStorage.getItem(LAST));
export const noteOpened = (id) => attempt(() => localStorage.setItem(LAST, id));

export function onChangeElsewhere(listener) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(PREFIX)) listener(key.slice(PREFIX.length));
  });
}

// Stores a work that came from outside beside all the others, unless it is there already.
export function adopt(work) {
  const others = loadAll();
  const isSame = (other) =>
    other.id !== other.origin &&
    haveSameFiles(other, work) &&
    JSON.stringify(other.choices) === JSON.stringify(work.choices);
  const same = others.find(isSame);
  if (same) return same;
  const isTaken = (title) => others.some((other) => other.title === title);
  let title = work.title;
  for (let copy = 2; isTaken(title); copy++) title = `${work.title} (${copy})`;
  const id = `own-${Date.now()}-${Math.random().toString(36).slice(2)}`;
  const adopted = { ...work, id, title };
  save(adopted);
  return adopted;
}

// The work is after the `#`, which a browser sends to no server.
export function linkTo(work) {
  const bytes = strToU8(serialise(work));
  if (bytes.length > MOST_BYTES) return undefined;
  const code = btoa(strFromU8(deflateSync(bytes), true));
  return `${location.href.replace(/#.*/, "")}#work=${code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export function fromLink(link) {
  const work = attempt(() => {
    const code = link.replace(/\s/g, "").match(/#work=([\w-]*)/)[1];
    const packed = strToU8(atob(code.replaceAll("-", "+").replaceAll("_", "/")), true);
    const bytes = inflateSync(packed, { out: new Uint8Array(MOST_BYTES) });
    return revive(JSON.parse(strFromU8(bytes)));
  });
  if (!work) throw new Error("This link is damaged or cut short. Ask for it again.");
  return { ...work, title: `Shared: ${work.title.replace(/^Shared: /, "").slice(0, 80)}` };
}

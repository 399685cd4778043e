// Unpacks the page, and decides which work is open.
import { gunzipSync, strFromU8, strToU8 } from "fflate";
import { splitWords } from "../words.js";
import { ask, byId, fillSelect } from "./dom.js";
import { Runner } from "./runner.js";
import { Stage } from "./stage.js";
import { Terminal } from "./terminal.js";
import * as transfers from "./transfers.js";
import { Workbench } from "./workbench.js";
import * as works from "./works.js";

const OWN_HINT = "This is a copy of your own, and nothing in it runs until you press a button.";
const WELCOME_STEP = "#step=19"; // an empty heap would be a dull first sight

const unpack = (id) => gunzipSync(strToU8(atob(byId(id).textContent), true));
const { catalog, examples, manual, library, worker } = JSON.parse(strFromU8(unpack("data")));

const stage = new Stage(manual, {
  onCommand: (command) => terminal.enter(splitWords(command)),
  onStep: (place) => workbench.markStep(place),
});
const workbench = new Workbench(catalog, save);
const runner = new Runner({ worker, library, wasm: unpack("wasm") });
const terminal = new Terminal(runner, workbench, stage);

const exampleOf = (id) => examples.find((example) => example.id === id);
const isEdited = (work) => !exampleOf(work.id) || !works.haveSameFiles(work, exampleOf(work.id));

function workOf(id) {
  return works.load(id) ?? (exampleOf(id) && works.fromExample(exampleOf(id)));
}

function drawMenu() {
  const stored = works.loadAll();
  const own = stored.filter(({ id }) => !exampleOf(id));
  const groups = new Map([["Your work", own.map(({ id, title }) => new Option(title, id))]]);
  for (const { id, group, title } of examples) {
    const isMarked = stored.some((work) => work.id === id && isEdited(work));
    const option = new Option(isMarked ? `${title} (edited)` : title, id);
    groups.set(group, [...(groups.get(group) ?? []), option]);
  }
  fillSelect(byId("menu"), [...groups], workbench.work.id);
}

function save() {
  const isSafe = works.save(workbench.work);
  byId("saved").className = isSafe ? "muted" : "problem";
  byId("saved").textContent = isSafe
    ? "Saved in this browser"
    : "This browser will not save your work, so download it";
  drawMenu();
}

// Only a scenario as it was built in runs unasked.
function open(work) {
  const example = exampleOf(work.id);
  const lesson = exampleOf(work.origin)?.lesson;
  workbench.show(work);
  terminal.reset();
  stage.begin(lesson);
  works.noteOpened(work.id);
  drawMenu();
  byId("hint").textContent = example?.hint ?? OWN_HINT;
  byId("reset").textContent = example ? "Reset" : "Discard";
  if (!lesson && !isEdited(work))
    terminal.press("watch", work.tab === "tour.lua" ? WELCOME_STEP : "");
}

const receive = (work) => open(works.adopt(work));

// The link leaves the address, or a reload would bring it back over the reader's changes.
function followLink() {
  const link = location.hash;
  if (!link.startsWith("#work=")) return false;
  history.replaceState(null, "", location.href.replace(/#.*/, ""));
  try {
    receive(works.fromLink(link));
    return true;
  } catch (error) {
    ask(error.message, []);
    return false;
  }
}

function askToReset() {
  const { id, title } = workbench.work;
  const question = exampleOf(id) ? "Undo all your changes to this example?" : `Discard ${title}?`;
  ask(question, [], byId("reset").textContent, () => {
    works.remove(id);
    open(workOf(id) ?? workOf(examples[0].id));
  });
}

function onShortcut(event) {
  const { key, shiftKey } = event;
  const button = { Enter: shiftKey ? "check" : "watch", ".": "stop" }[key];
  if (!button || !(event.ctrlKey || event.metaKey) || byId("dialog").open) return;
  event.preventDefault();
  event.stopPropagation();
  byId(button).click();
}

byId("menu").onchange = ({ target }) => open(workOf(target.value));
byId("reset").onclick = askToReset;
byId("open").onclick = () => transfers.open(workbench.work, receive);
byId("download").onclick = () => transfers.download(workbench.work);
byId("share").onclick = () => transfers.share(workbench.work);
addEventListener("keydown", onShortcut, { capture: true });
addEventListener("hashchange", followLink);
addEventListener("beforeunload", (event) => works.hasUnstored() && event.preventDefault());
works.onChangeElsewhere((id) => {
  if (id === workbench.work.id) workbench.show(works.load(id) ?? workbench.work);
  drawMenu();
});

if (!followLink()) open(workOf(works.lastOpened()) ?? workOf(examples[0].id));

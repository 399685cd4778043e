// Runs commands on the open work, and puts what they print and write on the screen.
import { joinWords, splitWords } from "../words.js";
import { ACTIONS, completed, replayOf } from "./commands.js";
import { byId, element } from "./dom.js";

const TABLE_ROW = /\S {2}.{1,40}\S {2,}\S/;
const LAST_STEP = "#step=999999999";

// Sentences wrap, and tables must not.
const paragraphsOf = (text) =>
  text
    .split(/(?<=\n\n)/)
    .map((part) => element("span", { className: TABLE_ROW.test(part) ? "columns" : "" }, part));

export class Terminal {
  written = new Map(); // by earlier commands, such as a check's failing program

  constructor(runner, workbench, stage) {
    Object.assign(this, { runner, workbench, stage });
    for (const action of Object.keys(ACTIONS)) byId(action).onclick = () => this.press(action);
    byId("stop").onclick = () => runner.stop();
    byId("prompt").onsubmit = (event) => {
      event.preventDefault();
      if (byId("line").value.trim()) this.enter(splitWords(byId("line").value));
    };
  }

  reset() {
    this.runner.stop();
    this.job = undefined;
    this.written.clear();
    this.workbench.editor.clearMarks();
    byId("output").replaceChildren();
    this.setStatus("", "");
  }

  setStatus(kind, text) {
    Object.assign(byId("status"), { className: kind, textContent: text });
    byId("stop").disabled = kind !== "running";
  }

  press(action, address) {
    return this.enter(ACTIONS[action](this.workbench.work), address);
  }

  // A command that is given while another runs takes its place.
  async enter(words, address = "") {
    this.runner.stop();
    const job = {};
    this.job = job;
    this.workbench.editor.clearMarks();
    byId("output").replaceChildren();
    this.setStatus("running", "Running");

    const outcome = await this.execute(words, address);
    if (this.job !== job) return;
    if (!outcome) return this.setStatus("stopped", "Stopped");
    const isCheck = words[0] === "gcsim" && words[1] === "check";
    if (outcome.status === 0) return this.setStatus("passed", isCheck ? "Passed" : "Done");

    this.workbench.markFault(outcome.text);
    const replay = isCheck && replayOf(outcome.text);
    if (replay) await this.showFailure(replay);
    if (this.job === job) this.setStatus("failed", "Failed");
  }

  // The verdict stays in sight, and the replay would only say it again.
  async showFailure(words) {
    const outcome = await this.execute(words, LAST_STEP, { isQuiet: true });
    if (outcome && !outcome.isDrawn) {
      this.stage.clear(`The viewer cannot show the failing program.\n${outcome.text}`);
      this.stage.select("result");
    }
    byId("output").scrollTop = 0;
  }

  // Resolves to null if the command is stopped.
  async execute(given, address, { isQuiet } = {}) {
    const words = completed(given);
    const printed = element("span", {});
    if (!isQuiet) byId("output").append(element("b", {}, `$ ${joinWords(words)}\n`), printed);

    let text = "";
    let frame;
    const flush = () => {
      cancelAnimationFrame(frame);
      frame = undefined;
      printed.textContent = text;
      if (printed.isConnected) byId("output").scrollTop = byId("output").scrollHeight;
    };
    const { files } = this.workbench.work;
    const outcome = await this.runner.run(words, new Map([...this.written, ...files]), (more) => {
      text += more;
      frame ??= requestAnimationFrame(flush);
    });
    flush();
    if (!outcome) return null;
    if (TABLE_ROW.test(text)) {
      printed.replaceChildren(...paragraphsOf(text));
      if (outcome.status === 0) byId("output").scrollTop = 0; // a table comes before its notes
    }

    let isDrawn = false;
    for (const [name, contents] of outcome.written) {
      if (!/\.html?$/i.test(name)) this.written.set(name, contents);
      else {
        const label = words[1] === "show" ? "Viewer" : "Report";
        this.stage.draw(contents, label, outcome.status === 0 ? address : LAST_STEP);
        isDrawn = true;
      }
    }
    return { status: outcome.status, text, isDrawn };
  }
}

// The editor of Lua. Each file keeps its own cursor, undo and marked lines.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  indentOnInput,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { element } from "./dom.js";

class Message extends WidgetType {
  constructor(text) {
    super();
    this.text = text;
  }

  toDOM() {
    return element("div", { className: "fault-message" }, this.text);
  }
}

// A mark on one line, which moves with the text. Its effect takes the decorations, or none.
function lineMark() {
  const effect = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update(marks, { effects, changes }) {
      const given = effects.find((given) => given.is(effect));
      return given ? Decoration.set(given.value) : marks.map(changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { effect, field };
}

const fault = lineMark();
const step = lineMark();

export class Editor {
  states = new Map();

  constructor(parent, onChange) {
    this.view = new EditorView({ parent });
    this.extensions = [
      lineNumbers(),
      history(),
      bracketMatching(),
      indentOnInput(),
      StreamLanguage.define(lua),
      syntaxHighlighting(classHighlighter),
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      fault.field,
      step.field,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Lua code. Escape, then Tab, leaves it." }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ];
  }

  // Undo must not bring in the text of another work's file.
  forget() {
    this.states.clear();
    this.name = undefined;
  }

  show(name, text) {
    this.states.set(this.name, this.view.state);
    const kept = this.states.get(name);
    const isCurrent = kept?.doc.toString() === text;
    this.view.setState(
      isCurrent ? kept : EditorState.create({ doc: text, extensions: this.extensions }),
    );
    this.name = name;
    this.view.dispatch({ effects: EditorView.scrollIntoView(this.view.state.selection.main) });
  }

  line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  markFault(number, message) {
    const { from, to } = this.line(number);
    const marks = [
      Decoration.line({ class: "fault-line" }).range(from),
      Decoration.widget({ widget: new Message(message), block: true, side: 1 }).range(to),
    ];
    const scroll = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ effects: [fault.effect.of(marks), scroll] });
  }

  // The line that the viewer has reached. It never scrolls the text away from one who is typing.
  markStep(number) {
    const { from } = this.line(number);
    const mark = step.effect.of([Decoration.line({ class: "step-line" }).range(from)]);
    const scroll = this.view.hasFocus ? [] : [EditorView.scrollIntoView(from, { yMargin: 60 })];
    this.view.dispatch({ effects: [mark, ...scroll] });
  }

  clearStep() {
    this.view.dispatch({ effects: step.effect.of([]) });
  }

  clearMarks() {
    const clear = { effects: [fault.effect.of([]), step.effect.of([])] };
    this.view.dispatch(clear);
    for (const [name, state] of this.states) this.states.set(name, state.update(clear).state);
  }
}

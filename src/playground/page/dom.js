// Strings given to these are always text, never markup.
export const byId = (id) => document.getElementById(id);

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// Fills a <select>. `groups` has a label and its options for each, and leaves out the empty ones.
export function fillSelect(select, groups, value) {
  const filled = groups.filter(([, options]) => options.length > 0);
  select.replaceChildren(
    ...filled.flatMap(([label, options]) =>
      label ? element("optgroup", { label }, ...options) : options,
    ),
  );
  select.value = value;
}

// Draws a list of tabs, between which the arrow keys move.
export function drawTabs(list, labels, selected, select) {
  const hadFocus = list.contains(document.activeElement);
  const names = [...labels.keys()];
  const tabs = names.map((name, at) => {
    const isSelected = name === selected;
    const tab = element("button", { tabIndex: isSelected ? 0 : -1 }, labels.get(name));
    tab.setAttribute("role", "tab");
    tab.setAttribute("aria-selected", isSelected);
    tab.onclick = () => select(name);
    tab.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) select(names.at((at + step) % names.length));
    };
    return tab;
  });
  list.replaceChildren(...tabs);
  if (hadFocus) tabs[names.indexOf(selected)].focus();
}

// Opens the dialog. `accept` runs at its button `verb`: if it throws, the dialog stays and says why.
export function ask(question, content, verb, accept) {
  const dialog = byId("dialog");
  const problem = element("p", { className: "problem", role: "alert" });
  const close = () => dialog.close();
  const buttons = [
    element("button", { type: "button", onclick: close }, verb ? "Cancel" : "Close"),
    ...(verb ? [element("button", { className: "primary" }, verb)] : []),
  ];
  const form = element("form", {}, element("h2", { id: "question" }, question), ...content);
  form.append(problem, element("footer", {}, ...buttons));
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await accept?.();
      close();
    } catch (error) {
      problem.textContent = error.message;
    }
  };
  dialog.replaceChildren(form);
  dialog.showModal();
}

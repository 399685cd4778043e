// The menu, from the bundled scenarios, the docs' own blocks of code, and a teacher's folder.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { NO_CHOICES, choosing, isFileName, roleOf } = require("../roles.js");
const { joinWords } = require("../words.js");
const { anchorOf, commandsIn, numberedSections, render, tokensOf } = require("./markdown.js");

const SCRIPT = "script.lua";
const RULES = /^--(kind|time|space|leaks|depth|programs|seed|timeout)(=|$)/;

const read = (file) => new TextDecoder().decode(fs.readFileSync(file)).replace(/\r\n?/g, "\n");

// Work is saved under the example's `id`. That changes with the files, so that the work on an older
// edition neither hides a new one nor is lost to it. `main` is the file that it opens with.
function example({ group, title, hint, lesson, files, main, choices }) {
  const digest = createHash("sha256").update(JSON.stringify([group, title, ...files]));
  const ordered = [...files].sort(([a], [b]) => (a === main) - (b === main));
  const chosen = ordered.reduce((chosen, file) => choosing(chosen, ...file), NO_CHOICES);
  const id = digest.digest("hex").slice(0, 16);
  const work = { files: [...files], tab: main, choices: { ...chosen, ...choices } };
  return { id, group, title, hint, lesson, ...work };
}

// The flags that grade, in the first `$ gcsim check` of a text.
function rulesIn(markdown) {
  const words = commandsIn(markdown).find((words) => words[1] === "check") ?? [];
  const takesValue = (word) => RULES.test(word) && !word.includes("=");
  return joinWords(words.filter((word, at) => RULES.test(word) || takesValue(words[at - 1] ?? "")));
}

// These scenarios are small in every run.
const HINTS = {
  tour: "Play the viewer to see the garbage found, then choose another collector and press Watch.",
  regions: "Play the viewer to see Immix mark lines, then choose the scavenger and press Watch.",
};

function scenarios(catalog) {
  const listed = catalog.filter(({ kind }) => kind === "scenario");
  listed.sort((a, b) => (b.name === "tour") - (a.name === "tour"));
  return listed.map(({ name, summary }) =>
    example({
      group: "Scenarios",
      title: name,
      hint:
        HINTS[name] ??
        `${summary}: Watch shows a small run, and Compare ranks the collectors on a full one.`,
      files: new Map([[`${name}.lua`, read(`lua/gcsim/scenarios/${name}.lua`)]]),
      main: `${name}.lua`,
    }),
  );
}

// A step has the files so far, and one script of the other blocks. A step that mends a file leaves
// that to the reader, and the next one has it mended.
function tutorial(page) {
  const markdown = read(`docs/${page}`);
  const group = markdown.match(/^# (.*)/)[1];
  const sofar = new Map();
  return numberedSections(markdown).map((step) => {
    const before = new Map(sofar);
    for (const { name = SCRIPT, text } of step.blocks) {
      sofar.set(name, name === SCRIPT && sofar.has(name) ? `${sofar.get(name)}\n${text}` : text);
    }
    const files = new Map([...sofar, ...[...before].filter(([name]) => name !== SCRIPT)]);
    const named = step.blocks.filter(({ name }) => name).map(({ name }) => name);
    const lastWithRole = named.findLast((name) => roleOf(sofar.get(name)));
    const main = lastWithRole ?? named.at(-1) ?? SCRIPT;
    return example({
      group,
      title: step.title,
      hint: `Read the lesson and press its commands, or open ${SCRIPT} and press Run for its other Lua.`,
      lesson: render(step.markdown.replaceAll("](#", `](${page}#`), { hasFiles: true }),
      files,
      main,
      choices: { rules: rulesIn(step.markdown).replace(/--leaks \w+/, "") },
    });
  });
}

// The page for teachers has a starter file and a command for each, and a table of the demands.
function assignments() {
  const markdown = read("docs/course.md");
  const rows = tokensOf(markdown).flatMap((token) => token.rows ?? []);
  return numberedSections(markdown).map(({ title, blocks, markdown }) => {
    const name = `${path.dirname(blocks[0].name)}.lua`;
    const text = blocks[0].text.replace(/.*\n/, "");
    const task = text.match(/^(--.*\n)+/)[0].replace(/^-- /gm, "");
    const row = rows.find((row) => row.some((cell) => cell.text.includes(`#${anchorOf(title)})`)));
    const rules = rulesIn(markdown);
    const reference =
      roleOf(text) === "collector"
        ? "[Collectors in Lua](lua-collectors.md)"
        : "[Markers in Lua](markers.md)";
    const lesson = [
      `## ${title}`,
      task,
      `**The check demands:** ${row.at(-1).text}. Its rules are \`${rules}\`.`,
      `${reference} says what your code may call. When it passes, press Download and hand it in.`,
    ];
    return example({
      group: "Assignments",
      title,
      hint: `Finish ${name} and press Check, which shows the smallest program that it gets wrong.`,
      lesson: render(lesson.join("\n\n")),
      files: new Map([[name, text]]),
      main: name,
      choices: { rules },
    });
  });
}

// The Lua files of one folder are the tabs of one entry, and its README.md is the lesson.
function starter(folder) {
  const names = fs.readdirSync(folder).filter((name) => !name.startsWith("."));
  const lua = names.filter((name) => /\.lua$/i.test(name)).sort();
  const misnamed = lua.find((name) => !isFileName(name));
  if (misnamed)
    throw new Error(`${path.join(folder, misnamed)}: a comma or a first dash is no name`);
  if (lua.length === 0) return [];
  const readme = names.find((name) => /^readme\.md$/i.test(name));
  const markdown = readme ? read(path.join(folder, readme)) : "";
  const files = new Map(lua.map((name) => [name, read(path.join(folder, name))]));
  const checked = commandsIn(markdown).find((words) => words[1] === "check");
  const main =
    lua.find((name) => checked?.includes(name)) ??
    lua.find((name) => /collector|strategy/.test(roleOf(files.get(name)))) ??
    lua[0];
  return example({
    group: "Your course",
    title: markdown.match(/^# (.*)/m)?.[1] ?? path.basename(path.resolve(folder)),
    hint: `Edit ${main}, then press Watch to see it work or Check to test it.`,
    lesson: readme && render(markdown, { hasFiles: true }),
    files,
    main,
    choices: { rules: rulesIn(markdown) },
  });
}

function course(folder) {
  const inner = fs
    .readdirSync(folder)
    .filter((name) => !name.startsWith(".") && fs.statSync(path.join(folder, name)).isDirectory())
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  const found = [folder, ...inner.map((name) => path.join(folder, name))].flatMap(starter);
  if (found.length === 0) throw new Error(`there is no .lua file in ${folder} or its folders`);
  return found;
}

// The page opens on the first.
const examples = (catalog, folder) => [
  ...(folder ? course(folder) : []),
  ...scenarios(catalog),
  ...tutorial("tutorial.md"),
  ...tutorial("tutorial-collectors.md"),
  ...assignments(),
];

module.exports = { examples, read };

// The dialogs that take work out of the page, and bring it in.
import { strToU8, zipSync } from "fflate";
import { choosing, isFileName } from "../roles.js";
import { ask, element } from "./dom.js";
import { fromLink, linkTo, MOST_BYTES } from "./works.js";

function downloadLink(name, bytes, label = name) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  return element("li", {}, element("a", { href, download: name }, label));
}

export function download({ files }) {
  const links = [...files].map(([name, text]) => downloadLink(name, text));
  if (files.size > 1) {
    const zip = zipSync(
      Object.fromEntries([...files].map(([name, text]) => [name, strToU8(text)])),
    );
    links.push(downloadLink("gcsim-work.zip", zip, "All of them, as gcsim-work.zip"));
  }
  ask("Download", [element("ul", {}, ...links)]);
}

export function share(work) {
  const link = linkTo(work);
  if (!link) return ask("These files are too large for a link. Download them instead.", []);
  const field = element("input", { value: link, readOnly: true, ariaLabel: "The link" });
  const advice =
    location.protocol === "file:"
      ? "This page is on your disk, so others paste the link into Open, in their own copy."
      : "Whoever opens it gets a copy of their own.";
  const note = element("p", {}, `The link holds your files as they are now. ${advice}`);
  ask("Share", [note, field], "Copy", () => {
    field.select();
    if (!document.execCommand("copy")) throw new Error("Select the link, and copy it yourself.");
  });
  field.select();
}

// The files join a copy of the present work, so that one of the same name replaces nothing.
async function withFiles(work, picked) {
  if (picked.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) {
    throw new Error(`The files may have ${MOST_BYTES / 1e6} MB in all.`);
  }
  const copy = { ...work, title: `Opened: ${picked[0].name}`, files: new Map(work.files) };
  for (const file of picked) {
    if (!isFileName(file.name)) throw new Error(`${file.name} needs a name such as mine.lua.`);
    const text = (await file.text()).replace(/\r\n?/g, "\n");
    copy.files.set(file.name, text);
    Object.assign(copy, { tab: file.name, choices: choosing(copy.choices, file.name, text) });
  }
  return copy;
}

export function open(work, receive) {
  const picker = element("input", { type: "file", accept: ".lua", multiple: true });
  const link = element("input", { spellcheck: false });
  const content = [
    element("label", {}, "Files of Lua", picker),
    element("label", {}, "Or a link that you were sent", link),
  ];
  ask("Open", content, "Open", async () => {
    if (picker.files.length > 0) receive(await withFiles(work, [...picker.files]));
    else if (link.value) receive(fromLink(link.value));
    else throw new Error("Choose files, or paste a link.");
  });
}

// The docs' Markdown, as HTML for the page and as sections, files and commands for its menu.
const { Marked } = require("marked");
const { joinWords, splitWords } = require("../words.js");

const escapeHtml = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

const tokensOf = (markdown) => new Marked().lexer(markdown);

// The words of each `$ command` in a text.
function commandsIn(text) {
  const lines = text.replace(/\\\r?\n/g, " ").matchAll(/^\s*\$ (.*)/gm);
  return [...lines].map(([, line]) => splitWords(line));
}

// Each `## 1. Title` with the tokens up to the next such heading.
function numberedSections(markdown) {
  const sections = [];
  for (const token of tokensOf(markdown)) {
    if (token.type === "heading" && token.depth === 2) {
      sections.push({ title: token.text, tokens: [] });
    }
    sections.at(-1)?.tokens.push(token);
  }
  return sections
    .filter(({ title }) => /^\d+\. /.test(title))
    .map(({ title, tokens }) => ({
      title,
      markdown: tokens.map(({ raw }) => raw).join(""),
      // A block of Lua is a file if its first line names one.
      blocks: tokens
        .filter(({ lang }) => lang === "lua")
        .map(({ text }) => ({ name: text.match(/^-- (\S+\.lua)\n/)?.[1], text: `${text}\n` })),
    }));
}

const needsNoShell = (words) => words[0] === "gcsim" && !words.some((word) => /^[<>|&]/.test(word));

function buttonFor(words) {
  const command = escapeHtml(joinWords(words));
  return `<button class="try" data-command="${command}">${command}</button>`;
}

// Markup in the source stays text. With `hasFiles`, the tabs hold what the commands need, and each
// gets a button.
function render(markdown, { hasFiles } = {}) {
  const renderer = {
    image: () => "",
    heading({ tokens, text, depth }) {
      const title = this.parser.parseInline(tokens);
      return `<h${depth} data-anchor="${anchorOf(text)}">${title}</h${depth}>`;
    },
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      const address = escapeHtml(href);
      if (/^https?:/.test(href)) return `<a href="${address}" target="_blank">${text}</a>`;
      return /^([\w-]+\.md)?(#|$)/.test(href)
        ? `<a href="#" data-to="${address}">${text}</a>`
        : text;
    },
    code({ text }) {
      const commands = hasFiles ? commandsIn(text).filter(needsNoShell) : [];
      return `<pre tabindex="0">${escapeHtml(text)}</pre>${commands.map(buttonFor).join("")}`;
    },
  };
  // What is not read as a tag is escaped.
  const tokenizer = { html: () => undefined, tag: () => undefined };
  return new Marked({ renderer, tokenizer }).parse(markdown);
}

module.exports = { anchorOf, commandsIn, escapeHtml, numberedSections, render, tokensOf };

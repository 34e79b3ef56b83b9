// Finds words in text, whatever their case and accents.

const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };
const EXCERPT_LENGTH = 200;

// Keeps every character's offset.
function withoutAccents(text) {
  return text.replace(/[^\0-\x7f]/g, (character) => {
    const plain = character.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
    return plain.length === 1 ? plain : character;
  });
}

// Whether a word, or a part of an identifier, begins or ends here.
function isBoundary(text, at) {
  const [before, after] = [text[at - 1] ?? "", text.slice(at, at + 3)];
  const pair = before + after.slice(0, 1);
  const isInside = /^([\p{Lu}\p{Ll}]{2}|\d\d)$/u.test(pair);
  return !isInside || /^\p{Ll}\p{Lu}/u.test(pair) || /^\p{Lu}\p{Ll}{2}/u.test(after);
}

// The English singular or plural of a word.
function otherNumbers(word) {
  const endings = [[/ies$/, "y"], [/y$/, "ies"], [/(?<=[sxzh])es$/, ""], [/(?<!s)s$/, ""]];
  const fitting = endings.filter(([ending]) => /^[a-z]{4,}$/.test(word) && ending.test(word));
  return fitting.map(([ending, other]) => word.replace(ending, other));
}

// One pattern for each word or "phrase". Its first group is what was typed.
function termsOf(query) {
  const parts = withoutAccents(query.normalize()).matchAll(/["“]([^"”]*)["”]?|([^\s"“]+)/g);
  const texts = Array.from(parts, ([, phrase, word]) => (phrase ?? word).trim()).filter(Boolean);
  return texts.map((text) => {
    const typed = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    return new RegExp([`(${typed})`, ...otherNumbers(text.toLowerCase())].join("|"), "gi");
  });
}

// What was typed may be the start of a word, since typing is not over. Any other form must be whole.
function* matchesOf(term, plain) {
  for (const { 0: found, 1: typed, index } of plain.matchAll(term)) {
    const end = index + found.length;
    if (isBoundary(plain, index) && (typed || isBoundary(plain, end))) yield [index, end];
  }
}

// Where a text has the terms, as [start, end], in order and apart.
function spansIn(text, terms) {
  const plain = withoutAccents(text);
  const all = terms.flatMap((term) => [...matchesOf(term, plain)]).sort((a, b) => a[0] - b[0]);
  const spans = [];
  for (const [start, end] of all) {
    const last = spans.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  return spans;
}

function marked(text, terms) {
  const pieces = [];
  let at = 0;
  for (const [start, end] of spansIn(text, terms)) {
    pieces.push(text.slice(at, start), make("mark", "", text.slice(start, end)));
    at = end;
  }
  return [...pieces, text.slice(at)];
}

const textOf = (html) => html.replace(/<[^>]*>/g, "").replace(/&(lt|gt|amp|quot);/g, (_, name) => ENTITIES[name]);

function searchableText(session) {
  const { title, project, branch, id, html } = session;
  return (session.plain ??= withoutAccents([textOf(html ?? ""), title, project, branch, id].join("\n")));
}

const hasEvery = (session, terms) => terms.every((term) => !matchesOf(term, searchableText(session)).next().done);

function excerptOf(session, terms) {
  const text = textOf(session.html ?? "");
  const firsts = terms.map((term) => matchesOf(term, searchableText(session)).next().value[0]);
  const first = Math.min(...firsts);
  if (first >= text.length) return null;
  const start = Math.max(0, first - 60);
  let part = text.slice(start, start + EXCERPT_LENGTH).replace(/\s+/g, " ");
  if (start) part = part.replace(/^(?:\S{0,20} )?/, "…");
  if (start + EXCERPT_LENGTH < text.length) part = part.replace(/(?: \S{0,20})?$/, "…");
  return make("span", "excerpt", ...marked(part, terms));
}

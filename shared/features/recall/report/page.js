// The list, its filters and the search. Only a page of rows is built at a time, and a log only
// when it is opened, so the cost of a key press does not grow with the page.

const PAGE = 30;
const STATES = ["running", "wrapped", "auto-saved", "recovered", "unverified", "orphaned"];
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };

const { name, today, sessions } = JSON.parse(byId("data").textContent);
const newest = sessions.find((session) => session.day && session.day <= today)?.day ?? today;
const view = { words: [], states: new Set(), project: "", day: "", lastMonday: mondayOf(newest), rest: [] };

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function textOf(html) {
  const blocksApart = html.replace(/<\/?(?:code|strong|em|a)\b[^>]*>/g, "").replace(/<[^>]*>/g, " ");
  return blocksApart.replace(/&(lt|gt|amp|quot);/g, (_, entity) => ENTITIES[entity]).replace(/\s+/g, " ");
}

function searchable(session) {
  if (session.folded === undefined) {
    const { title, project, branch, token, html } = session;
    const start = Math.max(0, html.indexOf("<h2>"));
    // Excerpts come from below the header, which the row itself shows.
    session.text = textOf(html.slice(start).replace(/<h2>.*?<\/h2>/g, "")).trim();
    const rest = [title, project, branch, token, textOf(html.slice(0, start)), ...Array.from(html.matchAll(/<h2>([^<]*)/g), (heading) => heading[1])];
    session.folded = fold(`${session.text} ${rest.join(" ")}`);
  }
  return session.folded;
}

// In slices, so that the first key press finds the text ready and the page never stalls.
function prepare(from) {
  sessions.slice(from, from + PAGE).forEach(searchable);
  if (from + PAGE < sessions.length) setTimeout(prepare, 0, from + PAGE);
}

function wordsOf(typed) {
  const singular = (word) => word.replace(/(?<=[a-z]{3})(?:ies|(?<=[sxh])es|(?<!s)s)$/, "");
  const parts = [...fold(typed).matchAll(/"([^"]+)"?|([^\s"]+)/g)];
  return parts.map(([, phrase, word]) => phrase?.trim() ?? singular(word)).filter(Boolean);
}

// Where a text has the words, as [start, end] in order.
function spansIn(text) {
  let [folded, offsets] = ["", []];
  for (const { index, 0: piece } of text.matchAll(/[\0-\x7f]+|[^]/gu)) {
    const plain = fold(piece);
    for (let at = 0; at < plain.length; at++) offsets.push(index + (plain.length === piece.length ? at : 0));
    folded += plain;
  }
  return [...folded.matchAll(view.finder)].map(({ index, 0: word }) => [offsets[index], offsets[index + word.length] ?? text.length]);
}

function marked(text) {
  const pieces = [];
  let at = 0;
  for (const [start, end] of view.finder ? spansIn(text) : []) {
    pieces.push(text.slice(at, start), make("mark", "", text.slice(start, end)));
    at = end;
  }
  return [...pieces, text.slice(at)];
}

function excerpt({ text, folded }) {
  // Folding moves an offset only a little, so the match is near it.
  const found = folded.search(view.finder);
  const near = Math.max(0, (found < text.length + 400 ? found : 0) - 400);
  const start = Math.max(0, near + (spansIn(text.slice(near, near + 800))[0]?.[0] ?? -near) - 60);
  let part = text.slice(start, start + 200);
  if (start) part = part.replace(/^(?:\S{0,20} )?/, "…");
  if (start + 200 < text.length) part = part.replace(/(?: \S{0,20})?$/, "…");
  return make("span", "excerpt", ...marked(part));
}

function highlightOpenLogs() {
  if (!CSS.highlights) return;
  const found = new Highlight();
  CSS.highlights.set("found", found);
  if (!view.finder) return;
  for (const log of document.querySelectorAll(".session[open] > .log")) {
    const walker = document.createTreeWalker(log, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      for (const [startOffset, endOffset] of spansIn(node.data)) {
        found.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
    }
  }
}

function row(session) {
  const state = make("span", "state", session.state);
  state.dataset.state = session.state;
  const facts = [
    !byId("project").hidden && session.project,
    session.branch,
    session.turns && count(session.turns, "turn"),
    session.commits && count(session.commits, "commit"),
    session.token,
  ];
  const title = make("span", "title", ...marked(session.title));
  const summary = make("summary", "", make("span", "time", session.time ?? ""), title, state);
  summary.append(make("span", "facts", facts.filter(Boolean).join(" · ")));
  if (view.finder) summary.append(excerpt(session));
  const details = make("details", "session", summary);
  const addLog = () => {
    if (details.lastChild === summary) details.append(Object.assign(make("article", "log"), { innerHTML: session.html }));
  };
  summary.onclick = addLog;
  details.ontoggle = highlightOpenLogs;
  return details;
}

function showMore() {
  const rows = [];
  for (const session of view.rest.splice(0, PAGE)) {
    if (session.day !== view.lastDay) rows.push(make("h2", "", session.day ? longDay(session.day) : "Undated"));
    view.lastDay = session.day;
    rows.push(row(session));
  }
  byId("sessions").append(...rows);
  byId("more").hidden = !view.rest.length;
  return rows;
}

function drawCharts() {
  drawCalendar(view.found, view.lastMonday, today, view.day);
  drawRate(sessions.filter((session) => !view.project || session.project === view.project), view.lastMonday);
  const first = addDays(view.lastMonday, (1 - WEEKS) * 7);
  byId("earlier").disabled = !sessions.some((session) => session.days[0] < first);
  byId("later").disabled = view.lastMonday >= mondayOf(newest);
}

function update() {
  view.words = wordsOf(byId("search").value);
  view.finder = view.words.length && new RegExp(view.words.map(literal).join("|"), "g");
  view.project = byId("project").value;
  view.found = sessions.filter(
    (session) =>
      (!view.project || session.project === view.project) &&
      (!view.states.size || view.states.has(session.state)) &&
      view.words.every((word) => searchable(session).includes(word)),
  );
  view.rest = view.found.filter((session) => !view.day || session.days.includes(view.day));
  const share = view.rest.length < sessions.length ? `${view.rest.length} of ${count(sessions.length, "session")}` : "";
  byId("count").textContent = sessions.length ? share : "No sessions yet. `wrapup sweep` rescues past ones.";
  Object.assign(byId("day"), { hidden: !view.day, textContent: view.day && `${shortDay(view.day)} ×` });
  view.lastDay = undefined;
  byId("sessions").replaceChildren();
  showMore();
}

function refresh() {
  update();
  drawCharts();
}

// The charts wait for a pause in the typing.
function onTyping() {
  update();
  clearTimeout(view.pause);
  view.pause = setTimeout(() => byId("calendar").matches(":focus-within") || drawCharts(), 250);
}

function stateChip(state) {
  const number = sessions.filter((session) => session.state === state).length;
  const chip = Object.assign(make("button", "chip", `${state} ${number}`), { hidden: !number, ariaPressed: false });
  chip.dataset.state = state;
  chip.onclick = () => {
    if (!view.states.delete(state)) view.states.add(state);
    chip.ariaPressed = view.states.has(state);
    refresh();
  };
  return chip;
}

function chooseDay(day) {
  view.day = day === view.day ? "" : day;
  refresh();
  byId("calendar").querySelector(`[value="${day}"]`)?.focus();
}

function turnWeeks(direction) {
  view.lastMonday = addDays(view.lastMonday, direction * WEEKS * 7);
  drawCharts();
}

function onKey(event) {
  const [search, step] = [byId("search"), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  const stops = [search, ...document.querySelectorAll(".session > summary")];
  const at = stops.indexOf(event.target);
  // In an open log the arrows scroll.
  const next = step && at >= 0 && !event.target.parentNode.open && stops[at + step];
  const target = event.key === "/" && at !== 0 ? search : next;
  if (!target || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  target.focus();
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

function start() {
  const total = (key) => sessions.reduce((sum, session) => sum + session[key], 0);
  const projects = [...new Set(sessions.map((session) => session.project))].sort();
  document.title = `${name} · wrapup`;
  byId("name").textContent = name;
  byId("totals").textContent = [count(sessions.length, "session"), count(total("turns"), "turn"), count(total("commits"), "commit")].join(" · ");
  byId("project").append(...projects.map((project) => new Option(project, project)));
  byId("project").hidden = projects.length < 2;
  byId("states").append(...STATES.map(stateChip));
  byId("search").oninput = onTyping;
  byId("project").onchange = refresh;
  byId("calendar").onclick = (event) => event.target.value && chooseDay(event.target.value);
  byId("calendar").onkeydown = moveInCalendar;
  byId("day").onclick = () => chooseDay(view.day);
  byId("earlier").onclick = () => turnWeeks(-1);
  byId("later").onclick = () => turnWeeks(1);
  byId("more").onclick = () => showMore().find((element) => element.matches(".session")).firstChild.focus();
  byId("theme").onclick = switchTheme;
  document.onkeydown = onKey;
  refresh();
  setTimeout(prepare, 0, 0);
}

start();

// The list, its filters and the search. Only a page of rows is built at a time, and a log only
// when it is opened, so the cost of a key press does not grow with the page.

const PAGE = 50;
const STATES = ["running", "wrapped", "auto-saved", "recovered", "unverified", "orphaned"];
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };

const { name, today, sessions } = JSON.parse(byId("data").textContent);
const newest = sessions.find((session) => session.day && session.day <= today)?.day ?? today;
const view = { words: [], states: new Set(), project: "", day: "", lastMonday: mondayOf(newest), rest: [] };

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function textOf(html) {
  const blocksApart = html.replace(/<\/?(?:code|strong|em|a)\b[^>]*>/g, "").replace(/<[^>]*>/g, " ");
  return blocksApart.replace(/&(lt|gt|amp|quot);/g, (_, entity) => ENTITIES[entity]).replace(/\s+/g, " ");
}

function searchable(session) {
  const { title, project, branch, token } = session;
  return (session.folded ??= fold([title, project, branch, token, textOf(session.html)].join(" ")));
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

// Finds the words in text that still has its accents.
function pattern() {
  const letter = (sign) => `${sign.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")}\\p{M}*`;
  return new RegExp(view.words.map((word) => [...word].map(letter).join("")).join("|"), "giu");
}

function marked(text, finder) {
  if (!finder) return [text];
  const pieces = text.normalize("NFD").split(new RegExp(`(${finder.source})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? make("mark", "", piece.normalize()) : piece.normalize()));
}

// From below the header, which the row itself shows.
function excerpt({ html }, finder) {
  const body = html.slice(Math.max(0, html.indexOf("<h2>"))).replace(/<h2>.*?<\/h2>/g, "");
  const text = textOf(body).trim().normalize("NFD");
  const start = Math.max(0, text.search(finder) - 60);
  let part = text.slice(start, start + 200);
  if (start) part = part.replace(/^(?:\S{0,20} )?/, "…");
  if (start + 200 < text.length) part = part.replace(/(?: \S{0,20})?$/, "…");
  return make("span", "excerpt", ...marked(part, finder));
}

function highlightOpenLogs() {
  if (!CSS.highlights) return;
  const found = new Highlight();
  CSS.highlights.set("found", found);
  if (!view.words.length) return;
  const finder = pattern();
  for (const log of document.querySelectorAll(".session[open] > .log")) {
    const walker = document.createTreeWalker(log, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      for (const { index, 0: text } of node.data.matchAll(finder)) {
        found.add(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + text.length }));
      }
    }
  }
}

function row(session, finder) {
  const state = make("span", "state", session.state);
  state.dataset.state = session.state;
  const facts = [
    !byId("project").hidden && session.project,
    session.branch,
    session.turns && count(session.turns, "turn"),
    session.commits && count(session.commits, "commit"),
    session.token,
  ];
  const title = make("span", "title", ...marked(session.title, finder));
  const summary = make("summary", "", make("span", "time", session.time ?? ""), title, state);
  summary.append(make("span", "facts", facts.filter(Boolean).join(" · ")));
  if (finder) summary.append(excerpt(session, finder));
  const details = make("details", "session", summary);
  const addLog = () => {
    if (details.lastChild === summary) details.append(Object.assign(make("article", "log"), { innerHTML: session.html }));
  };
  summary.onclick = addLog;
  details.ontoggle = highlightOpenLogs;
  return details;
}

function showMore() {
  const [rows, finder] = [[], view.words.length && pattern()];
  for (const session of view.rest.splice(0, PAGE)) {
    if (session.day !== view.lastDay) rows.push(make("h2", "", session.day ? longDay(session.day) : "Undated"));
    view.lastDay = session.day;
    rows.push(row(session, finder));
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
  drawCharts();
}

function stateChip(state) {
  const number = sessions.filter((session) => session.state === state).length;
  const chip = Object.assign(make("button", "chip", `${state} ${number}`), { hidden: !number, ariaPressed: false });
  chip.dataset.state = state;
  chip.onclick = () => {
    if (!view.states.delete(state)) view.states.add(state);
    chip.ariaPressed = view.states.has(state);
    update();
  };
  return chip;
}

function chooseDay(day) {
  view.day = day === view.day ? "" : day;
  update();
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
  byId("search").oninput = byId("project").onchange = update;
  byId("calendar").onclick = (event) => event.target.value && chooseDay(event.target.value);
  byId("calendar").onkeydown = moveInCalendar;
  byId("day").onclick = () => chooseDay(view.day);
  byId("earlier").onclick = () => turnWeeks(-1);
  byId("later").onclick = () => turnWeeks(1);
  byId("more").onclick = () => showMore().find((element) => element.matches(".session")).firstChild.focus();
  byId("theme").onclick = switchTheme;
  document.onkeydown = onKey;
  update();
  setTimeout(prepare, 0, 0);
}

start();

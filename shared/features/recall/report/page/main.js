// Joins the parts.

const isNarrow = matchMedia("(max-width: 48rem)").matches;
const drawn = {};

// Draws the parts whose share of the view has changed.
function render() {
  readAddress();
  const focused = document.activeElement;
  const { session, find, heading, ...list } = view;
  for (const [draw, inputs] of [[drawList, list], [drawReader, [session, find]]]) {
    const key = JSON.stringify(inputs);
    if (drawn[draw.name] !== key) draw();
    drawn[draw.name] = key;
  }
  if (!focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key !== "/" || event.target.matches("input")) return moveInList(event);
  event.preventDefault();
  const field = byId(reader.session ? "find" : "search");
  field.focus();
  field.select();
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

// In slices, so that the first key press finds the text ready and the page never stalls.
function prepareSearch(from) {
  sessions.slice(from, from + 100).forEach(searchableText);
  if (from + 100 < sessions.length) setTimeout(prepareSearch, 0, from + 100);
}

function start() {
  const total = (key) => sessions.reduce((sum, session) => sum + session[key], 0);
  const totals = [count(sessions.length, "session"), count(total("turns"), "turn"), count(total("commits"), "commit")];
  byId("name").textContent = data.name;
  byId("totals").textContent = `${totals.join(" · ")} · as of ${shortDay(data.today)}`;
  byId("left-out").textContent = data.left_out;
  byId("legend").append(...data.marks.flatMap(({ name, meaning }) => [make("dt", "", badge(name)), make("dd", "", meaning)]));
  byId("project").hidden = !hasProjects;
  byId("days").open = !isNarrow;

  // The first letter of a search is a step, so that Back leaves the search and not the page.
  byId("search").oninput = ({ target }) => (view.q ? amend : go)({ q: target.value, month: "", rows: "" });
  // On a phone the results would lie under the keyboard.
  if (isNarrow) byId("search").onfocus = () => byId("controls").scrollIntoView();
  for (const key of ["project", "branch"]) byId(key).onchange = ({ target }) => go({ [key]: target.value, month: "", rows: "" });
  byId("clear").onclick = () => {
    go(Object.fromEntries(VIEW_KEYS.map((key) => [key, ""])));
    byId("branch").focus();
  };
  byId("calendar").onkeydown = moveInCalendar;
  byId("theme").onclick = switchTheme;
  document.onkeydown = onKey;
  window.onpopstate = window.onpageshow = render;
  startReader();
  render();
  setTimeout(prepareSearch, 0, 0);
}

start();

// Work in progress, the filters and the list. Only a page of rows is built at a time.

const PAGE = 30;

// The values that a session has for each filter.
const FILTERS = {
  project: (session) => [session.project],
  branch: (session) => (session.branch ? [session.branch] : []),
  mark: (session) => (session.unfinished ? ["unfinished", ...session.marks] : session.marks),
  day: daysOf,
};

function sessionLink(session, className, ...children) {
  const link = make("a", className, ...children);
  link.href = address({ session: session.id, find: view.q, heading: "" });
  return link;
}

function drawProgress(all) {
  const open = sessions.filter((session) => session.in_progress && (!view.project || session.project === view.project));
  const shown = all ? open : open.slice(0, isNarrow ? 2 : 3);
  byId("branches").replaceChildren(...shown.map(branchCard));
  byId("progress").hidden = !open.length;
  byId("more-branches").hidden = !all && shown.length === open.length;
  byId("more-branches").textContent = all ? "Show fewer" : `Show ${open.length - shown.length} more`;
  byId("more-branches").onclick = () => drawProgress(!all);
}

function branchCard(session) {
  const place = [hasProjects && session.project, session.branch ?? "no branch"].filter(Boolean).join(" · ");
  const day = lastDay(session);
  const card = sessionLink(
    session,
    "card",
    make("span", "place", place),
    make("span", "name", session.title),
    session.next && make("span", "next", session.next),
    make("span", "facts", ...session.marks.filter((name) => name !== session.state).map(badge), day && shortDay(day)),
  );
  return Object.assign(card, { id: `branch-${session.id}` });
}

function drawChoice(key, everything, counts) {
  const names = [...new Set([...counts.keys(), view[key]])].filter(Boolean).sort();
  const options = names.map((name) => new Option(`${name} (${counts.get(name) ?? 0})`, name));
  byId(key).replaceChildren(new Option(everything, ""), ...options);
  byId(key).value = view[key];
}

function drawMarks(counts) {
  const chip = ({ name, meaning, tone }) => {
    const button = make("button", `chip ${tone}`, `${name} ${counts.get(name) ?? 0}`);
    button.onclick = () => go({ mark: name === view.mark ? "" : name, rows: "" });
    return Object.assign(button, { id: `mark-${name.replaceAll(" ", "-")}`, title: meaning, ariaPressed: name === view.mark });
  };
  byId("marks").replaceChildren(...data.marks.filter(({ name }) => counts.has(name) || name === view.mark).map(chip));
}

function row(session, day, terms) {
  const link = sessionLink(
    session,
    "session card",
    make("span", "time", session.days[day]),
    make("span", "title", ...marked(session.title, terms)),
    make("span", "facts", ...session.marks.map(badge), factsOf(session)),
    terms.length && excerptOf(session, terms),
  );
  return Object.assign(link, { id: `session-${session.id}` });
}

// A session stands under its last day, or under the day that was chosen.
function drawRows(found, terms) {
  if (view.day) found.sort((a, b) => b.days[view.day].localeCompare(a.days[view.day]));
  const shown = found.slice(0, Math.max(PAGE, Number(view.rows) || 0));
  const rows = [];
  let heading = null;
  for (const session of shown) {
    const day = view.day || lastDay(session);
    if (day !== heading) rows.push(make("h2", "", day ? longDay(day) : "Undated"));
    heading = day;
    rows.push(row(session, day, terms));
  }
  byId("sessions").replaceChildren(...rows);
  byId("more").hidden = shown.length === found.length;
  byId("more").onclick = () => {
    amend({ rows: shown.length + PAGE });
    byId(`session-${found[shown.length].id}`).focus();
  };
}

function drawList() {
  const terms = termsOf(view.q);
  const matching = sessions.filter((session) => hasEvery(session, terms));
  // Each filter counts the sessions that pass all the others.
  const passing = (except) => {
    const active = Object.keys(FILTERS).filter((key) => key !== except && view[key]);
    return matching.filter((session) => active.every((key) => FILTERS[key](session).includes(view[key])));
  };
  const counts = (key) => tally(passing(key).flatMap(FILTERS[key]));
  const found = passing();
  const isFiltered = terms.length || Object.keys(FILTERS).some((key) => view[key]);

  if (byId("search").value !== view.q) byId("search").value = view.q;
  drawProgress(false);
  drawChoice("project", "Every project", counts("project"));
  drawChoice("branch", "Every branch", counts("branch"));
  drawMarks(counts("mark"));
  drawCalendar(passing("day"));
  drawRows(found, terms);
  const share = `${found.length.toLocaleString("en")} of ${count(sessions.length, "session")}`;
  byId("count").textContent = sessions.length
    ? share + (view.day && `, on ${shortDay(view.day)}`)
    : "No sessions yet. `wrapup sweep` rescues past ones.";
  byId("summary").hidden = sessions.length && !isFiltered;
  byId("clear").hidden = !isFiltered;
}

function moveInList(event) {
  const stops = [byId("search"), ...byId("sessions").querySelectorAll(".session")];
  const at = stops.indexOf(event.target);
  const next = at >= 0 && stops[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

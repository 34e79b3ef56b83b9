// The data, and the view of it. The view lives in the page's address, so that a reload, Back and a
// bookmark all give the same thing.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { sessions } = data;

const VIEW_KEYS = ["q", "project", "branch", "mark", "day", "month", "rows", "session", "find", "heading"];
const view = {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of VIEW_KEYS) view[key] = given.get(key) ?? "";
  if (!isDay(view.day)) view.day = "";
  if (!isDay(`${view.month}-01`)) view.month = "";
}

function address(changes) {
  const entries = Object.entries({ ...view, ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

// A step that Back undoes.
function go(changes) {
  history.pushState(null, "", address(changes));
  render();
}

// A change too small for a step of its own, such as one more letter.
function amend(changes) {
  history.replaceState(null, "", address(changes));
  render();
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

// Days are "YYYY-MM-DD", reckoned in UTC so that the reader's time zone moves nothing.
const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
const addDays = (day, days) => new Date(Date.parse(day) + days * 864e5).toISOString().slice(0, 10);

function dayFormat(options) {
  const format = new Intl.DateTimeFormat("en", { timeZone: "UTC", ...options });
  return (day) => format.format(new Date(day));
}
const longDay = dayFormat({ dateStyle: "full" });
const shortDay = dayFormat({ dateStyle: "medium" });
const monthName = dayFormat({ month: "long", year: "numeric" });

const daysOf = (session) => Object.keys(session.days);
const lastDay = (session) => daysOf(session).at(-1);

function badge(name) {
  const { meaning, tone } = data.marks.find((mark) => mark.name === name);
  return Object.assign(make("span", `badge ${tone}`, name), { title: meaning });
}

const hasProjects = new Set(sessions.map((session) => session.project)).size > 1;

function factsOf(session) {
  const days = daysOf(session);
  const facts = [
    hasProjects && session.project,
    session.branch,
    days.length > 1 && `since ${shortDay(days[0])}`,
    session.turns && count(session.turns, "turn"),
    session.commits && count(session.commits, "commit"),
  ];
  return facts.filter(Boolean).join(" · ");
}

// The calendar and the wrap rate, over the same weeks. Days are "YYYY-MM-DD", reckoned in UTC so
// that the reader's time zone moves nothing.

const WEEKS = 30;
const DAY = 864e5;
const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const addDays = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
const mondayOf = (day) => addDays(day, -((new Date(day).getUTCDay() + 6) % 7));

function dayFormat(options) {
  const format = new Intl.DateTimeFormat("en", { timeZone: "UTC", ...options });
  return (day) => format.format(new Date(day));
}
const longDay = dayFormat({ dateStyle: "full" });
const shortDay = dayFormat({ dateStyle: "medium" });
const monthName = dayFormat({ month: "short" });

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function describe(element, text, percent) {
  element.title = element.ariaLabel = text;
  element.style.setProperty("--level", `${percent}%`);
  return element;
}

const mondays = (last) => Array.from({ length: WEEKS }, (_, at) => addDays(last, (at + 1 - WEEKS) * 7));

function monthLabel(monday, every) {
  const date = new Date(monday);
  const isDue = date.getUTCDate() <= 7 && date.getUTCMonth() % every === 0;
  const label = make("span", "month", isDue ? monthName(monday) : "");
  label.ariaHidden = true;
  return label;
}

function drawCalendar(sessions, lastMonday, today, chosen) {
  const counts = new Map();
  for (const day of sessions.flatMap((session) => session.days)) counts.set(day, (counts.get(day) ?? 0) + 1);
  const most = Math.max(3, ...counts.values());
  const cell = (day) => {
    const number = counts.get(day) ?? 0;
    const button = Object.assign(make("button"), { value: day, tabIndex: -1, disabled: day > today });
    button.ariaPressed = day === chosen;
    return describe(button, `${shortDay(day)}: ${count(number, "session")}`, number && 30 + 70 * Math.sqrt(number / most));
  };
  const week = (monday) => [monthLabel(monday, 1), ...[0, 1, 2, 3, 4, 5, 6].map((at) => cell(addDays(monday, at)))];
  byId("calendar").replaceChildren(...mondays(lastMonday).flatMap(week));
  const cells = [...byId("calendar").querySelectorAll("button:enabled")];
  (cells.find((own) => own.value === chosen) ?? cells.at(-1)).tabIndex = 0;
  byId("range").textContent = `${shortDay(cells[0].value)} – ${shortDay(cells.at(-1).value)}`;
}

function moveInCalendar(event) {
  const step = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 }[event.key];
  if (!step) return;
  event.preventDefault();
  const next = byId("calendar").querySelector(`[value="${addDays(event.target.value, step)}"]:enabled`);
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function rateOf(sessions) {
  const wrapped = sessions.filter((session) => session.state === "wrapped").length;
  const percent = Math.round((100 * wrapped) / (sessions.length || 1));
  return { percent, words: sessions.length ? `${percent}% · ${wrapped} of ${sessions.length}` : "no sessions" };
}

function drawRate(sessions, lastMonday) {
  const weeks = new Map(mondays(lastMonday).map((monday) => [monday, []]));
  for (const session of sessions) if (session.owed && session.day) weeks.get(mondayOf(session.day))?.push(session);
  const column = ([monday, own]) => {
    const [bar, { percent, words }] = [make("div", own.length ? "bar used" : "bar"), rateOf(own)];
    bar.role = "img";
    return [describe(bar, `Week of ${shortDay(monday)}: ${words}`, percent), monthLabel(monday, 2)];
  };
  byId("rate").replaceChildren(...[...weeks].flatMap(column));
  byId("rate-note").textContent = rateOf([...weeks.values()].flat()).words;
}

// One month at a time, of the months that have a session to show.

function drawCalendar(found) {
  const counts = tally(found.flatMap(daysOf));
  const months = [...new Set([...counts.keys()].map((day) => day.slice(0, 7)))].sort();
  const month = view.month || view.day.slice(0, 7) || months.at(-1) || data.today.slice(0, 7);
  const neighbours = { earlier: months.findLast((other) => other < month), later: months.find((other) => other > month) };
  for (const [id, other] of Object.entries(neighbours)) {
    Object.assign(byId(id), { disabled: !other, onclick: () => amend({ month: other }) });
  }
  byId("month").textContent = monthName(`${month}-01`);

  const days = Array.from({ length: 31 }, (_, at) => addDays(`${month}-01`, at)).filter((day) => day.startsWith(month));
  const most = Math.max(3, ...days.map((day) => counts.get(day) ?? 0));
  const cells = days.map((day) => dayCell(day, counts.get(day) ?? 0, most));
  cells[0].style.gridColumnStart = new Date(days[0]).getUTCDay() || 7;
  const entry = cells.find((cell) => cell.value === view.day) ?? cells.findLast((cell) => counts.has(cell.value));
  (entry ?? cells[0]).tabIndex = 0;
  const weekdays = [..."MTWTFSS"].map((letter) => Object.assign(make("span", "", letter), { ariaHidden: true }));
  byId("calendar").replaceChildren(...weekdays, ...cells);
}

function dayCell(day, number, most) {
  const label = `${shortDay(day)}: ${count(number, "session")}`;
  const cell = make("button", number ? "used" : "", String(Number(day.slice(8))));
  cell.style.setProperty("--level", `${number && 15 + 35 * Math.sqrt(number / most)}%`);
  cell.onclick = () => go({ day: day === view.day ? "" : day, rows: "" });
  return Object.assign(cell, { id: `day-${day}`, value: day, title: label, ariaLabel: label, ariaPressed: day === view.day, tabIndex: -1 });
}

function moveInCalendar(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const day = addDays(event.target.value, step);
  if (!byId(`day-${day}`)) amend({ month: day.slice(0, 7) });
  byId(`day-${day}`).focus();
}

// One log, over the list: its outline, its folds, and the matches in it.

// Each match is the list of its marks, since it may run across several elements.
const reader = { session: null, matches: [], current: 0 };

function drawReader() {
  const session = sessions.find(({ id }) => id === view.session);
  const before = reader.session;
  reader.session = session;
  document.title = [session?.title, data.name, "wrapup"].filter(Boolean).join(" · ");
  if (!session) {
    byId("reader").close();
    if (before && document.activeElement.id !== `branch-${before.id}`) byId(`session-${before.id}`)?.focus();
    return;
  }
  drawHeader(session);
  // Already made harmless by the program that wrote this page.
  byId("log").innerHTML = session.html ?? "";
  for (const link of byId("log").querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  drawOutline();
  markMatches(termsOf(view.find));
  labelUnfold();
  if (!byId("reader").open) byId("reader").showModal();
  if (session !== before) byId("pane").scrollTop = 0;
  showMatch(0);
  if (view.heading) showHeading();
}

function drawHeader(session) {
  const day = lastDay(session) && shortDay(lastDay(session));
  const unverified = session.marks.includes("unverified") && data.marks.find(({ name }) => name === "unverified");
  byId("title").replaceChildren(...marked(session.title, termsOf(view.find)));
  byId("about").replaceChildren(...session.marks.map(badge), [day, factsOf(session)].filter(Boolean).join(" · "));
  byId("command").textContent = `wrapup continue --all ${session.name}`;
  byId("copy").textContent = "Copy to resume";
  const caveats = [
    unverified && `Unverified: ${unverified.meaning}`,
    session.html === null && `This page had no room for the log. To read it: wrapup show ${session.name}`,
  ];
  byId("caveat").textContent = caveats.filter(Boolean).join(" ");
  if (byId("find").value !== view.find) byId("find").value = view.find;
}

const headings = () => [...byId("log").querySelectorAll(":scope > :is(h2, h3)")];

function drawOutline() {
  const entry = (heading, at) => {
    const button = make("button", heading.tagName === "H2" ? "section" : "turn", heading.textContent);
    button.onclick = () => {
      byId("show-outline").ariaExpanded = false;
      amend({ heading: at + 1 });
      showHeading();
      byId("pane").focus();
    };
    return Object.assign(button, { title: heading.textContent });
  };
  byId("outline").replaceChildren(...headings().map(entry));
  byId("show-outline").ariaExpanded = false;
}

const showHeading = () => headings()[view.heading - 1]?.scrollIntoView();

function markMatches(terms) {
  const spans = spansIn(byId("log").textContent, terms);
  const walker = document.createTreeWalker(byId("log"), NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (spans.length && walker.nextNode()) nodes.push(walker.currentNode);
  reader.matches = spans.map(() => []);
  let [offset, next] = [0, 0];
  for (const node of nodes) {
    const pieces = [];
    let at = 0;
    while (next < spans.length && spans[next][0] < offset + node.length) {
      const [start, end] = spans[next].map((position) => Math.max(0, position - offset));
      const mark = make("mark", "", node.data.slice(start, end));
      pieces.push(node.data.slice(at, start), mark);
      reader.matches[next].push(mark);
      at = end;
      if (end > node.length) break;
      next += 1;
    }
    offset += node.length;
    if (pieces.length) node.replaceWith(...pieces, node.data.slice(at));
  }
  for (const fold of byId("log").querySelectorAll("details:has(mark)")) fold.open = true;
}

function showMatch(number) {
  const total = reader.matches.length;
  reader.current = total && (number + total) % total;
  for (const mark of byId("log").querySelectorAll(".current")) mark.className = "";
  const marks = reader.matches[reader.current] ?? [];
  for (const mark of marks) mark.className = "current";
  for (const fold of byId("log").querySelectorAll("details:has(.current)")) fold.open = true;
  marks[0]?.scrollIntoView({ block: "center" });
  byId("found").textContent = total ? `${reader.current + 1} of ${total}` : view.find && "no match";
  byId("previous").disabled = byId("next").disabled = !total;
}

const hasClosedFold = () => Boolean(byId("log").querySelector("details:not([open])"));

function labelUnfold() {
  byId("unfold").hidden = !byId("log").querySelector("details");
  byId("unfold").textContent = hasClosedFold() ? "Unfold all" : "Fold all";
}

function toggleFolds() {
  const open = hasClosedFold();
  for (const fold of byId("log").querySelectorAll("details")) fold.open = open;
  labelUnfold();
}

async function copyCommand() {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // The browser keeps its clipboard from this page, so the command is selected to be copied by hand.
    byId("command").scrollIntoView({ block: "center" });
    getSelection().selectAllChildren(byId("command"));
    byId("copy").textContent = "Copy the selection";
  }
}

function closeReader(event) {
  event.preventDefault();
  if (view.session) go({ session: "", find: "", heading: "" });
}

function startReader() {
  byId("close").onclick = byId("reader").oncancel = closeReader;
  byId("reader").onmousedown = (event) => {
    if (event.target === byId("reader")) closeReader(event);
  };
  // A search field would take the first Escape for itself.
  byId("reader").onkeydown = (event) => {
    if (event.key === "Escape" && !event.isComposing) closeReader(event);
  };
  byId("find").oninput = (event) => amend({ find: event.target.value, heading: "" });
  byId("find").onkeydown = (event) => {
    if (event.key === "Enter") showMatch(reader.current + (event.shiftKey ? -1 : 1));
  };
  byId("previous").onclick = () => showMatch(reader.current - 1);
  byId("next").onclick = () => showMatch(reader.current + 1);
  byId("show-outline").onclick = ({ target }) => (target.ariaExpanded = target.ariaExpanded !== "true");
  byId("unfold").onclick = toggleFolds;
  byId("log").addEventListener("toggle", labelUnfold, { capture: true });
  byId("copy").onclick = copyCommand;
}

"""The page of `wrapup report`, in headless Chromium and Firefox."""

import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from chromium import Chromium
from firefox import Firefox
from mock_api import Text
from rig import Terminal, World

HOSTILE = """</script><script>window.ran = 1</script>

<!-- <script> -->

<img src="image.png" onerror="window.ran = 1"> ![image](http://127.0.0.1:9/image.png)

[link](javascript:window.ran=1) <iframe src="frame.html"></iframe> {data} {nonce} {script}

<style>@import "style.css"; body { display: none }</style>

<meta http-equiv="refresh" content="0; url=moved.html">

</details></article><svg onload="window.ran = 1">

```"><script>window.ran = 1</script>
code
```

| a | b |
|:-:|--:|
| WIDE | 1 |
""".replace("WIDE", "wide" * 100)


def turn(time: str, request: str, reply: str = "Done.") -> str:
    mark = f"<!-- wrapup turn id={hash(time) % 16**12:012x} at={time}:00Z rev=1 -->"
    return f"### {time[-5:]} {request}\n{mark}\n\n> {reply}\n\n"


def stopped(ending: str) -> str:
    return f"## Where It Stopped\n\nHere.\n<!-- wrapup state rev=1 end={ending} -->\n\n"


FOLD = "<details><summary>1 more line</summary>\n\n> {}\n\n</details>\n\n"
LONG = "".join(
    turn(f"2026-03-02T10:{n:02}", f"Step {n}") + FOLD.format("A token **bucket**" * (n in (20, 35)))
    for n in range(40)
)
HISTORY = [
    ("2026-01-20", "title: Cafe\nbranch: main", "Met at the Café on one retry of the core redirect."),
    ("2026-03-02", "title: Limits\nbranch: limits\nauto-saved: true", LONG + stopped("awaiting")),
    ("2026-03-03", "title: Tokens\nbranch: main\nauto-saved: true\nended: 2026-03-04T01:00:00Z",
     turn("2026-03-03T23:00", "Late", "A bucket for each token: https://example.com/a_b.")
     + turn("2026-03-04T00:30", "Later") + stopped("finished")),
    ("2026-03-05", "title: Export\nbranch: export\nauto-saved: true",
     turn("2026-03-05T09:00", "Export it") + stopped("cut-off")),
]


def report(world: World, logs: list[tuple[str, str, str]]) -> Path:
    """Each log is a date, further frontmatter and a body."""
    world.env["TZ"] = "UTC"
    store = Path(json.loads(world.wrapup("status", "--json"))["store"])
    for number, (date, keys, body) in enumerate(logs, 1):
        text = f"---\ndate: {date}\n{keys}\n---\n## What We Worked On\n\n{body}\n"
        world.write(store / "session" / f"{date}-session-{number:02}.md", text)
    return Path(json.loads(world.wrapup("report", "--json"))["path"])


def serve(world: World, page: Path) -> str:
    """Browsers keep only a page from the web in their cache for Back."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=page.parent))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    world.cleanup.callback(server.server_close)
    world.cleanup.callback(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}/{page.name}"


def is_reading(browser, title):
    return browser.on("#reader", "it.open") and browser.texts("#title") == [title]


def a_log_can_neither_run_nor_fetch(world, browser):
    name = json.dumps("</title><img src=x onerror='window.ran=1'>")
    body = turn("2026-03-04T09:00", "Go") + HOSTILE + "\n" + stopped("cut-off")
    browser.screen(360, 700)
    browser.open(report(world, [("2026-03-04", f"title: {name}\nbranch: {name}", body)]).as_uri())
    browser.press("/", *"<img", "ArrowDown", "Enter")
    for place in [".title", ".name", ".place", "#title"]:
        assert browser.texts(place) == [json.loads(name)]
    assert browser.texts("#log mark")[0] == "<img"
    assert "</script><script>window.ran = 1</script>" in browser.texts("#log")[0]
    assert browser.texts("img, iframe, svg, #log :is(script, style, meta)") == []
    assert browser.texts("#log a") == ["image"]
    assert browser.value("document.documentElement.scrollWidth <= 360")
    assert browser.value("window.ran") is None
    assert not browser.requests(), browser.requests()
    assert not browser.errors(), browser.errors()

    # The second defence: even a tag that got through would be stopped by the page's policy.
    loads = """new Promise(done => document.body.append(Object.assign(new Image(), {
        onload: () => done(true), onerror: () => done(false),
        src: "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>",
    })))"""
    assert not browser.value(loads)
    browser.open("about:blank")
    assert browser.value(loads)
    browser.events.clear()


def the_view_survives_a_reload_and_back(world, browser):
    url = serve(world, report(world, HISTORY))
    browser.open(url)
    browser.click("#day-2026-03-02")
    browser.press("/", *"bucket", "ArrowDown", "Enter")
    browser.reload()
    assert is_reading(browser, "Limits") and browser.texts("#found") == ["1 of 2"]

    browser.value("window.cached = true")
    browser.open(url.rsplit("/", 1)[0] + "/")
    browser.back()
    assert browser.value("window.cached") and is_reading(browser, "Limits")
    browser.events.clear()  # The folder's listing has no icon.
    browser.back()
    assert not is_reading(browser, "Limits") and browser.on("#search", "it.value") == "bucket"
    assert browser.texts("#count") == ["1 of 4 sessions, on Mar 2, 2026"]
    browser.back()
    browser.back()
    assert len(browser.texts(".session")) == 4
    browser.open(url + "#day=2026-13-45&month=x&session=none&rows=-1&mark=%3Cb%3E")
    browser.wait("document.getElementById('count').textContent == '0 of 4 sessions'")


def unfinished_work_leads_and_each_filter_counts_within_the_others(world, browser):
    browser.open(report(world, HISTORY).as_uri())
    assert browser.texts("#branches .place") == ["export", "limits"]
    marks = ["cut off in mid-turn", "awaiting an answer", "wrapped"]
    assert browser.texts(".session .badge") == marks
    assert set(marks) < set(browser.texts("#legend dt"))
    browser.click("#mark-unfinished")
    assert browser.texts(".title") == ["Export", "Limits"]
    assert browser.texts("#branch option") == ["Every branch", "export (1)", "limits (1)"]
    browser.press("/", *"bucket")
    assert browser.texts(".chip") == ["unfinished 1", "awaiting an answer 1"]
    browser.click("#clear")
    browser.press("m")  # The branches have the focus.
    browser.wait("location.hash == '#branch=main'")
    assert (browser.texts(".title"), browser.texts(".chip")) == (["Tokens", "Cafe"], ["wrapped 1"])

    browser.click("#day-2026-03-03")
    assert browser.texts("#sessions h2, .time") == ["Tuesday, March 3, 2026", "23:00"]
    browser.press("ArrowDown", "ArrowUp", "Enter")
    assert browser.texts("#sessions h2")[0] == "Wednesday, March 4, 2026"
    browser.click("#earlier")
    assert browser.texts("#month") == ["January 2026"]


def search_finds_words_and_leads_to_each_match(world, browser):
    browser.open(report(world, HISTORY).as_uri())
    for typed, titles in [
        ("cors", []), ("redis", []), ("ucket", []), ("CAFE retries", ["Cafe"]), ("redir", ["Cafe"]),
        ("buckets", ["Tokens", "Limits"]), ('"token bucket"', ["Limits"]),
    ]:
        browser.on("#search", "it.blur()")
        browser.press("/", *typed)
        assert browser.texts(".title") == titles, typed
    browser.press("ArrowDown", "Enter")
    assert browser.texts("#found") == ["1 of 2"] and browser.sees(".current")
    assert "".join(browser.texts(".current")) == "token bucket"
    browser.click("#next")
    assert browser.texts("#found") == ["2 of 2"] and browser.sees(".current")
    assert len(browser.texts("#log details[open]")) == 2
    browser.press("/", *"step", "Enter")
    assert is_reading(browser, "Limits") and browser.texts("#found") == ["2 of 40"]
    browser.press("Escape")
    assert not is_reading(browser, "Limits")
    assert browser.value("document.activeElement.matches('.session')")


def a_long_log_has_an_outline_and_keeps_its_title_in_view(world, browser):
    browser.open(report(world, HISTORY).as_uri())
    browser.click("#branches a:last-child")
    assert len(browser.texts("#outline .turn")) == 40
    browser.click("#unfold")
    assert len(browser.texts("#log details[open]")) == 40
    browser.click("#outline :nth-child(30 of .turn)")
    assert browser.sees("#log h3:nth-of-type(30)") and browser.sees("#title")
    browser.reload()
    assert browser.sees("#log h3:nth-of-type(30)")
    browser.click("#close")
    browser.click(".session:nth-of-type(2)")
    assert browser.on("#log a", "[it.href, it.target]") == ["https://example.com/a_b", "_blank"]


def a_phone_can_use_it_by_touch(world, browser):
    browser.screen(390, 700)
    browser.open(report(world, HISTORY).as_uri())
    browser.click("#days summary", touch=True)
    day = browser.box("#day-2026-03-02")
    assert min(day["width"], day["height"]) >= 44
    browser.click("#day-2026-03-02", touch=True)
    browser.click(".session", touch=True)
    assert is_reading(browser, "Limits") and browser.sees("#log h3")
    browser.click("#show-outline", touch=True)
    browser.click("#outline :nth-child(30 of .turn)", touch=True)
    assert browser.sees("#log h3:nth-of-type(30)")
    browser.click("#close", touch=True)
    assert not is_reading(browser, "Limits")
    assert browser.value("document.documentElement.scrollWidth <= 390")


def the_copied_command_resumes_the_session(world, browser):
    world.wrapup("install")
    world.api.script(Text("The name is Quokka."))
    first = Terminal(world)
    first.send("Pick a name for the service")
    world.wait_saved("Quokka")
    first.exit()
    browser.open(report(world, []).as_uri())
    browser.press("/", "ArrowDown", "Enter")
    browser.on("#copy", "it.focus()")
    browser.press("Enter")
    browser.wait("document.getElementById('copy').textContent == 'Copied'")
    browser.press("/")
    browser.paste()
    copied = browser.on("#find", "it.value")
    Terminal(world, "-c", f"cd / && {copied}", program="sh").wait("The name is Quokka.")


def a_long_history_is_built_a_page_at_a_time(world, browser):
    logs = [(f"2025-{1 + n % 12:02}-{1 + n % 28:02}", "", f"Task {n}x") for n in range(1000)]
    browser.open(report(world, logs).as_uri())
    assert len(browser.texts(".session")) == 30
    browser.click("#more")
    browser.reload()
    assert len(browser.texts(".session")) == 60
    browser.on(".session:last-child", "it.focus()")
    browser.press("Enter")
    assert browser.sees("#log p")
    browser.press("Escape", "/", *"996x")
    assert browser.texts(".title") == ["Task 996x"]


STORIES = [
    a_log_can_neither_run_nor_fetch,
    the_view_survives_a_reload_and_back,
    unfinished_work_leads_and_each_filter_counts_within_the_others,
    search_finds_words_and_leads_to_each_match,
    a_long_log_has_an_outline_and_keeps_its_title_in_view,
    a_phone_can_use_it_by_touch,
    the_copied_command_resumes_the_session,
    a_long_history_is_built_a_page_at_a_time,
]


def run_stories(kind):
    """They share a browser, which is slow to start."""
    with kind() as browser:
        for story in STORIES:
            with World(install=False) as world:
                browser.open("about:blank")
                browser.screen(1100, 700)
                story(world, browser)
                assert not browser.errors(), (story, browser.errors())


def test_the_page_in_chromium():
    run_stories(Chromium)


def test_the_page_in_firefox():
    run_stories(Firefox)


def test_the_theme_follows_the_system_until_it_is_switched():
    with World(install=False) as world, Chromium() as browser:
        browser.prefer("dark")
        browser.open(report(world, HISTORY).as_uri())
        background = "getComputedStyle(document.body).backgroundColor"
        assert browser.value(background) == "rgb(18, 20, 23)"
        browser.click("#theme")
        assert browser.value(background) == "rgb(247, 247, 245)"

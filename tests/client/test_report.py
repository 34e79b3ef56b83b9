"""The page of `wrapup report`, in headless Chromium."""

import json
from pathlib import Path

from browser import Browser
from rig import World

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


def report(world: World, logs: list[tuple[str, str, str]]) -> Path:
    """Each log is a date, further frontmatter and a body."""
    store = Path(json.loads(world.wrapup("status", "--json"))["store"])
    for number, (date, keys, body) in enumerate(logs, 1):
        text = f"---\ndate: {date}\n{keys}\n---\n## What We Worked On\n\n{body}\n"
        world.write(store / "session" / f"{date}-session-{number:02}.md", text)
    return Path(json.loads(world.wrapup("report", "--json"))["path"])


def test_a_log_can_neither_run_nor_fetch():
    name = json.dumps("</title><img src=x onerror='window.ran=1'>")
    with World(install=False) as world, Browser() as browser:
        page = report(world, [("2026-03-04", f"title: {name}\nbranch: {name}", HOSTILE)])
        browser.screen(360, 700)
        browser.open(page)
        browser.press("/", *"<img", "ArrowDown", "Enter")
        assert browser.texts(".title") == [json.loads(name)]
        assert browser.texts("mark")[0] == "<img"
        assert "</script><script>window.ran = 1</script>" in browser.texts(".log")[0]
        assert browser.texts(".log :is(img, script, iframe, style, meta, svg)") == []
        assert browser.texts(".log a") == ["image"]
        assert browser.value("document.documentElement.scrollWidth") == 360
        assert browser.value("window.ran") is None
        requests = browser.reported("Network.requestWillBeSent")
        assert [sent["request"]["url"] for sent in requests] == [page.as_uri()]
        assert not browser.reported("Log.entryAdded") + browser.reported("Runtime.exceptionThrown")

        # The second defence: even a tag that got through would be stopped by the page's policy.
        refused = """new Promise(done => {
            document.onsecuritypolicyviolation = event => done(event.effectiveDirective);
            document.body.insertAdjacentHTML("beforeend", "<img src=image.png>");
            setTimeout(done, 20000);
        })"""
        assert browser.value(refused) == "img-src"


def test_the_page_filters_by_keyboard_alone():
    logs = [
        ("2026-03-02", "title: Cafe", "Met at the Café about one retry."),
        ("2026-03-03", "title: Limits\nauto-saved: true", "A token bucket."),
        ("2026-03-04", "title: Tokens\nauto-recovered: true", "A bucket for each token."),
    ]
    with World(install=False) as world, Browser() as browser:
        browser.open(report(world, logs))
        assert browser.texts(".state") == ["recovered", "auto-saved", "wrapped"]
        assert browser.texts("#rate-note") == ["33% · 1 of 3"]
        for typed, titles in [("CAFE retries", ["Cafe"]), ('"token bucket"', ["Limits"])]:
            browser.press("/", *typed)
            assert browser.texts(".title") == titles
            browser.press("Escape", "Tab")
        browser.press("Enter")
        assert browser.texts(".title") == ["Cafe"]
        browser.press("/", *"cafe")
        assert browser.texts("mark") == ["Cafe", "Café"]
        browser.press("Escape", "Tab", "Enter")
        browser.value("document.querySelector('#calendar [tabindex=\"0\"]').focus()")
        browser.press(*["ArrowUp"] * 5, "Enter")
        assert browser.texts(".title") == ["Limits"]
        assert not browser.reported("Runtime.exceptionThrown")


def test_a_long_history_is_built_a_page_at_a_time_in_either_theme():
    logs = [(f"2025-{1 + n % 12:02}-{1 + n % 28:02}", "", f"Task {n}x") for n in range(1000)]
    with World(install=False) as world, Browser() as browser:
        browser.screen(1000, 700, "dark")
        browser.open(report(world, logs))
        assert (len(browser.texts(".session")), browser.texts(".log")) == (30, [])
        browser.value("document.getElementById('more').click()")
        assert len(browser.texts(".session")) == 60
        browser.press("/", *"996x")
        assert browser.texts(".title") == ["Task 996x"]
        background = "getComputedStyle(document.body).backgroundColor"
        assert browser.value(background) == "rgb(18, 20, 23)"
        browser.value("document.getElementById('theme').click()")
        assert browser.value(background) == "rgb(247, 247, 245)"

"""Makes docs/images/report.png from the logs of `wrapup demo`. Run `cargo build` first."""

import json
from pathlib import Path

from browser import Browser
from rig import REPOSITORY, World


def main() -> None:
    with World(install=False) as world, Browser() as browser:
        demo = json.loads(world.wrapup("demo", "--json"))
        shop = world.write(world.home / "shop" / "README.md", "").parent
        store = Path(json.loads(world.wrapup("-C", shop, "status", "--json"))["store"])
        for name in ["log", "recovered_log"]:
            world.write(store / "session" / f"{name}.md", demo[name])
        browser.screen(940, 900)
        browser.open(Path(json.loads(world.wrapup("-C", shop, "report", "--json"))["path"]))
        browser.press("/", *"round")
        browser.value("document.querySelectorAll('summary')[1].click()")
        browser.value("new Promise(done => setTimeout(done, 100))")
        browser.screen(940, browser.value("document.body.scrollHeight") - 40, scale=1.15)
        browser.screenshot(REPOSITORY / "docs/images/report.png")


if __name__ == "__main__":
    main()

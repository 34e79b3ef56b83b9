"""Makes docs/images/report.png from the logs of `wrapup demo`. Run `cargo build` first."""

import json
from pathlib import Path

from chromium import Chromium
from rig import REPOSITORY, World


def main() -> None:
    with World(install=False) as world, Chromium() as browser:
        demo = json.loads(world.wrapup("demo", "--json"))
        shop = world.write(world.home / "shop" / "README.md", "").parent
        store = Path(json.loads(world.wrapup("-C", shop, "status", "--json"))["store"])
        for name in ["log", "recovered_log"]:
            world.write(store / "session" / f"{name}.md", demo[name])
        browser.screen(1000, 640, scale=1.15)
        page = Path(json.loads(world.wrapup("-C", shop, "report", "--json"))["path"])
        browser.open(page.as_uri() + "#q=round")
        browser.screenshot(REPOSITORY / "docs/images/report.png")


if __name__ == "__main__":
    main()

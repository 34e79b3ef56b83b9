"""Headless Chromium, over its debugging pipe. $CHROMIUM names another program."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import Any

from browser import Browser, Json

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowDown": 40}


class Chromium(Browser):
    program = "chromium"

    def _start(self, program: str, home: Path) -> None:
        flags = [*FLAGS, f"--user-data-dir={home}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # The protocol runs over descriptors 3 and 4.
        self._process = self._launch(
            ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags],
            home, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._unread = b""
        self._session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ["Page", "Network", "Runtime", "Log"]:
            self.call(f"{domain}.enable")

    def _send(self, request: Json) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(request | self._session).encode() + b"\0")
        self._process.stdin.flush()

    def _receive(self) -> Json:
        assert self._process.stdout
        while b"\0" not in self._unread:
            if not (more := os.read(self._process.stdout.fileno(), 1 << 20)):
                raise ConnectionError("Chromium has exited")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        return dict(json.loads(text))

    def _navigate(self, url: str) -> None:
        self.call("Page.navigate", url=url)

    def _point(self, x: int, y: int, touch: bool) -> None:
        if touch:
            self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
            self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
            return
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def value(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def press(self, *keys: str) -> None:
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            fields = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **fields)
            self.call("Input.dispatchKeyEvent", type="keyUp", **fields)

    def paste(self) -> None:
        self.call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])

    def screen(self, width: int, height: int, scale: float = 1) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.call("Emulation.setDeviceMetricsOverride", mobile=False, **size)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def requests(self) -> list[str]:
        sent = self.reported("Network.requestWillBeSent")
        return [each["request"]["url"] for each in sent][1:]

    def errors(self) -> list[Any]:
        return self.reported("Log.entryAdded") + self.reported("Runtime.exceptionThrown")

"""Headless Firefox, over WebDriver BiDi. $FIREFOX names another program."""

import base64
import json
import socket
import subprocess
from pathlib import Path
from typing import Any

from browser import Browser, Json
from rig import wait_for

KEYS = {
    "Tab": "\ue004", "Enter": "\ue006", "Control": "\ue009", "Escape": "\ue00c",
    "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowDown": "\ue015",
}


class WebSocket:
    """Whole text messages, which is all that Firefox sends."""

    def __init__(self, connection: socket.socket, host: str) -> None:
        self.connection, self.reader = connection, connection.makefile("rb")
        connection.sendall(
            f"GET /session HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
        assert b" 101 " in self.reader.readline()
        while self.reader.readline().strip():
            pass

    def send(self, message: bytes) -> None:
        size = len(message)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
        mask = b"mask"
        masked = bytes(byte ^ mask[at % 4] for at, byte in enumerate(message))
        self.connection.sendall(b"\x81" + length + mask + masked)

    def receive(self) -> bytes:
        _, size = self.reader.read(2)
        if size >= 126:
            size = int.from_bytes(self.reader.read(2 if size == 126 else 8))
        return self.reader.read(size)


class Firefox(Browser):
    program = "firefox-esr"

    def _start(self, program: str, home: Path) -> None:
        argv = [program, "--headless", "--profile", str(home), "--remote-debugging-port", "0"]
        self._launch(argv, home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        server = home / "WebDriverBiDiServer.json"
        wait_for(lambda: server.exists() and "}" in server.read_text(), "Firefox to listen")
        port = json.loads(server.read_text())["ws_port"]
        connection = self.cleanup.enter_context(socket.create_connection(("127.0.0.1", port), 120))
        self._socket = WebSocket(connection, f"127.0.0.1:{port}")
        self.call("session.new", capabilities={})
        self._tab = {"context": self.call("browsingContext.create", type="tab")["context"]}
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"],
                  contexts=[self._tab["context"]])

    def _send(self, request: Json) -> None:
        self._socket.send(json.dumps(request).encode())

    def _receive(self) -> Json:
        return dict(json.loads(self._socket.receive()))

    def _navigate(self, url: str) -> None:
        self.call("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def _act(self, **source: Any) -> None:
        self.call("input.performActions", actions=[source], **self._tab)

    def _point(self, x: int, y: int, touch: bool) -> None:
        kind = "touch" if touch else "mouse"
        actions = [{"type": "pointerMove", "x": x, "y": y}]
        actions += [{"type": action, "button": 0} for action in ["pointerDown", "pointerUp"]]
        self._act(type="pointer", id=kind, parameters={"pointerType": kind}, actions=actions)

    def value(self, script: str) -> Any:
        as_json = f"Promise.resolve(({script})).then(value => JSON.stringify(value ?? null))"
        reply = self.call(
            "script.evaluate", expression=as_json, target=self._tab, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _keys(self, strokes: list[tuple[str, str]]) -> None:
        actions = [{"type": kind, "value": KEYS.get(key, key)} for kind, key in strokes]
        self._act(type="key", id="keyboard", actions=actions)

    def press(self, *keys: str) -> None:
        self._keys([(kind, key) for key in keys for kind in ["keyDown", "keyUp"]])

    def paste(self) -> None:
        self._keys([(kind, key) for kind in ["keyDown", "keyUp"] for key in ["Control", "v"]])

    def screen(self, width: int, height: int) -> None:
        viewport = {"width": width, "height": height}
        self.call("browsingContext.setViewport", viewport=viewport, **self._tab)

    def screenshot(self, path: Path) -> None:
        image = self.call("browsingContext.captureScreenshot", **self._tab)["data"]
        path.write_bytes(base64.b64decode(image))

    def requests(self) -> list[str]:
        sent = self.reported("network.beforeRequestSent")
        urls = [each["request"]["url"] for each in sent if not each["navigation"]]
        return [url for url in urls if not url.startswith("data:font/")]  # Its own, for controls.

    def errors(self) -> list[Any]:
        return [entry for entry in self.reported("log.entryAdded") if entry["level"] == "error"]

"""What the page's tests need of a browser. chromium.py and firefox.py speak the protocols."""

import json
import os
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from rig import isolate, wait_for

Json = dict[str, Any]


class Browser(ABC):
    """One headless tab with a profile of its own. `events` has all that it has reported."""

    program: str

    def __enter__(self) -> Self:
        isolate()
        name = type(self).__name__.upper()
        program = os.environ.get(name) or shutil.which(self.program)
        assert program, f"install {self.program}, or set {name}"
        self.events: list[Json] = []
        self._calls = 0
        with ExitStack() as cleanup:
            self.cleanup = cleanup
            home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._start(program, Path(self.cleanup.enter_context(home)))
            self.cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exc: object) -> None:
        self.cleanup.close()

    @abstractmethod
    def _start(self, program: str, home: Path) -> None: ...

    @abstractmethod
    def _send(self, request: Json) -> None: ...

    @abstractmethod
    def _receive(self) -> Json: ...

    @abstractmethod
    def _navigate(self, url: str) -> None: ...

    @abstractmethod
    def _point(self, x: int, y: int, touch: bool) -> None: ...

    @abstractmethod
    def value(self, script: str) -> Any:
        """What an expression in the page gives, after any promise has settled."""

    @abstractmethod
    def press(self, *keys: str) -> None:
        """Each key is a character, or a name such as Enter."""

    @abstractmethod
    def paste(self) -> None: ...

    @abstractmethod
    def screen(self, width: int, height: int) -> None: ...

    @abstractmethod
    def screenshot(self, path: Path) -> None: ...

    @abstractmethod
    def requests(self) -> list[str]:
        """The addresses that the page asked for, besides its own."""

    @abstractmethod
    def errors(self) -> list[Any]: ...

    def _launch(self, argv: list[str], home: Path, **pipes: Any) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(argv, env={"HOME": str(home), "PATH": os.defpath}, **pipes)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.terminate)
        return process

    def call(self, method: str, **params: Any) -> Any:
        self._calls += 1
        self._send({"id": self._calls, "method": method, "params": params})
        while (reply := self._receive()).get("id") != self._calls:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def reported(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, url: str) -> None:
        self.events.clear()
        self._navigate(url)
        self.wait(f"location.href == {json.dumps(url)} && document.readyState == 'complete'")

    def wait(self, condition: str) -> None:
        def holds() -> bool:
            try:
                return bool(self.value(condition))
            except AssertionError:  # The page is being replaced.
                return False

        wait_for(holds, condition, timeout=30)

    def reload(self) -> None:
        self.value("window.old = true, setTimeout(() => location.reload())")
        self.wait("!window.old && document.readyState == 'complete'")

    def back(self) -> None:
        here = json.dumps(self.value("setTimeout(() => history.back()), location.href"))
        self.wait(f"location.href != {here} && document.readyState == 'complete'")

    def texts(self, selector: str) -> list[str]:
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.value(f"{found}.map(element => element.textContent)"))

    def on(self, selector: str, script: str) -> Any:
        """What a script gives for the first element of the selector, which it knows as `it`."""
        return self.value(f"(it => {script})(document.querySelector({json.dumps(selector)}))")

    def box(self, selector: str) -> Json:
        return dict(self.on(selector, "it.getClientRects()[0].toJSON()"))

    def sees(self, selector: str) -> bool:
        """Whether the element's middle is on the screen, with nothing over it."""
        box = self.box(selector)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return bool(self.on(selector, f"it.contains(document.elementFromPoint({x}, {y}))"))

    def click(self, selector: str, touch: bool = False) -> None:
        self.on(selector, "it.scrollIntoView({block: 'nearest', inline: 'nearest'})")
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert self.sees(selector), selector
        box = self.box(selector)
        self._point(int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2), touch)
        self.value("new Promise(done => setTimeout(done, 100))")

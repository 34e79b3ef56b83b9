"""A scratch home with a git project in it, and sessions that call the hooks as the client does."""

import itertools
import json
import os
import re
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import transcript
from programs import Bench, require, system
from timing import Command

HOOKS = {
    "SessionStart": "wrapup-session-start",
    "Stop": "wrapup-stop",
    "SessionEnd": "wrapup-session-end",
}
# A little more than a synthetic turn takes, so that no session runs into the future.
TURN_TIME = timedelta(seconds=70)
# The client keeps a folder for each project that it was ever started in.
OTHER_PROJECTS = 20
SEEDS = itertools.count()


class World:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.home = Path(tempfile.mkdtemp(dir=bench.scratch)).resolve()
        self.data, self.transcripts = self.home / "wrapup", self.home / ".claude/projects"
        tools = self.home / "bin"
        tools.mkdir()
        for name in ["git", "sh", *["node"] * bench.peers]:
            (tools / name).symlink_to(system(name))
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "PATH": str(tools),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "WRAPUP_HOME": str(self.data),
        }
        self.project = self.home / "shop"
        self.project.mkdir()
        self.git("init --quiet --initial-branch main")
        self.git("remote add origin https://example.com/team/shop.git")
        self.git("commit -qm start --allow-empty")
        for number in range(OTHER_PROJECTS):
            (self.transcripts / f"-home-dev-project-{number}").mkdir(parents=True)

    def git(self, arguments: str) -> None:
        settings = "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0"
        self.command(system("git"), *f"{settings} {arguments}".split()).run()

    def command(self, *argv: str | Path, stdin: str = "", **env: str) -> Command:
        return Command(argv, self.env | env, self.project, stdin)

    def wrapup(self, *arguments: str, stdin: str = "") -> Command:
        return self.command(self.bench.binaries / "wrapup", *arguments, stdin=stdin)

    def store(self) -> Path:
        return Path(json.loads(self.wrapup("status", "--json").run())["store"])

    def checkpoints(self) -> list[Path]:
        return list(self.data.glob("stores/*/checkpoint/*.md"))

    def logs(self) -> list[Path]:
        return list(self.data.glob("stores/*/session/*/*/*.md"))

    def wipe(self) -> None:
        """Makes it as if wrapup had never run here."""
        # Not deleted: ext4 would then spend seconds avoiding the inodes that were just freed.
        if self.data.exists():
            self.data.rename(tempfile.mkdtemp(dir=self.home))


class Chat:
    """A session that will have about `turns` turns. This process plays its live client."""

    def __init__(self, world: World, turns: int = 1, start: datetime | None = None) -> None:
        self.world, self.project = world, world.project
        start = start or datetime.now(UTC) - turns * TURN_TIME
        self.session = transcript.Session(next(SEEDS), self.project, start)
        folder = world.transcripts / re.sub("[^A-Za-z0-9]", "-", str(self.project))
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{self.session.id}.jsonl"

    def grow(self, size: int = 0) -> None:
        """Adds about `size` bytes of turns, or else one turn."""
        transcript.append(self.session, self.path, size)

    def work(self, turns: int) -> None:
        self.hook("SessionStart").run()
        for _ in range(turns):
            self.grow()
            self.hook("Stop").run()

    def payload(self, event: str) -> str:
        fields: dict[str, dict[str, object]] = {
            "SessionStart": {"source": "startup"},
            "Stop": {"stop_hook_active": False, "last_assistant_message": self.session.last_reply},
            "SessionEnd": {"reason": "prompt_input_exit"},
        }
        common = {"session_id": self.session.id, "transcript_path": str(self.path)}
        place = {"cwd": str(self.project), "hook_event_name": event}
        return json.dumps(common | place | fields.get(event, {}))

    def hook(self, event: str) -> Command:
        return self.world.command(
            self.world.bench.binaries / HOOKS[event],
            stdin=self.payload(event),
            CLAUDE_PID=str(os.getpid()),
            CLAUDE_PROJECT_DIR=str(self.project),
            CLAUDE_CODE_SESSION_ID=self.session.id,
        )

    def last_prompt(self) -> str:
        """The end of the last prompt. A hook can learn it only from the transcript."""
        return f"(task {self.session.turns})"

    def is_caught_up(self) -> bool:
        newest = sorted(self.world.checkpoints(), key=os.path.getmtime)[-3:]
        return any(self.last_prompt() in path.read_text() for path in newest)

    def require_whole(self, documents: list[Path]) -> None:
        """Every prompt has to head exactly one turn."""
        heading = re.compile(r"^### .*\(task (\d+)\)", re.MULTILINE)
        found = sorted(int(n) for path in documents for n in heading.findall(path.read_text()))
        turns = self.session.turns
        require(found == list(range(1, turns + 1)), f"{len(found)} turns are kept of {turns}")

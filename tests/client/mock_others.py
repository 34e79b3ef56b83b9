"""Scripted stand-ins for the APIs behind Codex CLI and Gemini CLI, served on loopback."""

import json
import uuid
from collections.abc import Iterator

from mock_api import Error, Handler, Json, MockApi, Text, Tool


class _Events(Handler):
    def _stream(self, turn: Text | Tool, events: Iterator[str]) -> None:
        if isinstance(turn, Text):
            self.server.closing.wait(turn.stall)
        try:
            self._begin(200, "text/event-stream")
            self.wfile.write("".join(events).encode())
        except ConnectionError:
            pass  # The client was killed while it waited.


class _Responses(_Events):
    def do_POST(self) -> None:
        turn = self.server.next_turn(self._body())
        if isinstance(turn, Error):
            return self._json(turn.status, {"error": {"message": turn.message}})
        name = uuid.uuid4().hex
        item: Json
        if isinstance(turn, Text):
            content = [{"type": "output_text", "text": turn.text}]
            item = {"type": "message", "role": "assistant", "id": name, "content": content}
        elif turn.name == "exec":
            item = {"type": "custom_tool_call", "call_id": name, "name": "exec", **turn.input}
        else:
            arguments = json.dumps(turn.input)
            item = {"type": "function_call", "call_id": name, "name": turn.name}
            item["arguments"] = arguments
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        events: list[Json] = [
            {"type": "response.created", "response": {"id": name}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": name, "usage": usage}},
        ]
        self._stream(turn, (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))


class _GenerateContent(_Events):
    def do_POST(self) -> None:
        turn = self.server.next_turn(self._body())
        if isinstance(turn, Error):
            return self._json(400, {"error": {"code": 400, "message": turn.message}})
        part: Json
        if isinstance(turn, Text):
            part = {"text": turn.text}
        else:
            part = {"functionCall": {"name": turn.name, "args": turn.input}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        # Gemini keeps a compression only if it comes out smaller than the last prompt.
        usage = {"promptTokenCount": 50_000, "totalTokenCount": 50_001}
        reply = {"candidates": [candidate], "usageMetadata": usage}
        if "alt=sse" not in self.path:
            return self._json(200, reply)
        self._stream(turn, iter([f"data: {json.dumps(reply)}\n\n"]))


def codex_api() -> MockApi:
    return MockApi(_Responses)


def gemini_api() -> MockApi:
    return MockApi(_GenerateContent)

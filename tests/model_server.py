"""Models for tests, both behind real HTTP: a scripted one, and SmolLM2 in llama-server.

def test_something(settings):
    with scripted_model(settings) as model:
        model.script(Step=[{"action": "run", "text": "ls"}, {"action": "answer", "text": "done"}])
"""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
needs_real_model = pytest.mark.skipif(
    "SKILLGENE_TEST_MODEL_FILE" not in os.environ, reason="no real model: see .ci/setup.d/model"
)
HANG = object()


@dataclass
class Raw:
    """An answer sent as it is, valid or not."""

    text: str
    finish_reason: str = "stop"


class ScriptedModel(ThreadingHTTPServer):
    """Answers by the name of the schema asked for. Every answer costs 10 input and 5 output tokens."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = {}
        self.requests = []
        self.room = []
        self.hanging = threading.Event()
        self.closing = threading.Event()

    def script(self, **replies):
        """For each schema, a reply or a list of them, whose last one repeats.

        A reply is a dict, a Raw, an HTTP status, HANG, or a function from the prompt's whole text to one of those.
        """
        self.replies |= {name: list(each) if isinstance(each, list) else [each] for name, each in replies.items()}

    def prompts(self, schema=None):
        return [text for name, text in self.requests if schema in (None, name)]

    def reply(self, schema, text):
        self.requests.append((schema, text))
        waiting = self.replies.get(schema, [400])
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return reply(text) if callable(reply) else reply


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/v1/messages"):
            return self.send(200, tool_use(request["tools"][0]["name"], self.server.reply("anthropic", str(request))))
        self.server.room.append(request["max_completion_tokens"])
        schema = request["response_format"]["json_schema"]["name"]
        reply = self.server.reply(schema, "\n".join(message["content"] or "" for message in request["messages"]))
        if reply is HANG:
            self.server.hanging.set()
            self.server.closing.wait()
        elif isinstance(reply, int):
            self.send(reply, {"error": {"message": f"{schema} refused for {self.headers['Authorization']}"}})
        else:
            self.send(200, completion(reply if isinstance(reply, Raw) else Raw(json.dumps(reply))))

    def send(self, status, body):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def completion(raw):
    choice = {"index": 0, "finish_reason": raw.finish_reason, "message": {"role": "assistant", "content": raw.text}}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def tool_use(name, answer):
    """Anthropic's form of an answer, scripted under the name `anthropic`."""
    content = [{"type": "tool_use", "id": "1", "name": name, "input": answer}]
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "tool_use"}
    return message | {"content": content, "usage": {"input_tokens": 10, "output_tokens": 5}}


@contextmanager
def scripted_model(settings):
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.MODEL, settings.MODEL_KEY = "scripted", "key-of-the-test"
        settings.MODEL_URL = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def real_model(settings):
    """One thread, one slot and no prompt cache, so that the same prompt and seed give the same answer."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [os.environ["SKILLGENE_TEST_LLAMA_SERVER"], "--model", os.environ["SKILLGENE_TEST_MODEL_FILE"]]
    line += f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 4096 --jinja --no-cache-prompt".split()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not healthy(port):
                assert server.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            settings.MODEL, settings.MODEL_URL, settings.MODEL_KEY = "smollm2", f"http://127.0.0.1:{port}/v1", ""
            settings.MODEL_TIMEOUT = 1800
            yield
        finally:
            server.kill()


def healthy(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False

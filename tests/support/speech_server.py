"""A /v1/audio/speech on 127.0.0.1 that speaks with the built-in engine, and misbehaves on demand."""

import json
import re
import threading
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from boss_data.audio import codec
from boss_data.speech.engine import Line

DIALECTS = {"粤语": "cantonese", "广东话": "cantonese", "四川话": "sichuanese", "河南话": "henan"}
_speaking = threading.Lock()


@cache
def _wav(engine, text, dialect, voice):
    [(_, speech)] = engine.speak([engine.script(Line(text, dialect, engine.voice_named(voice)))])
    return codec.encode(speech.samples, engine.sample_rate, "WAV")


def _understood(body):
    """Read the dialect only where that model's adapter in vLLM-Omni 0.30 does."""
    model, text, instruction = body["model"].lower(), body["input"], ""
    if "cosyvoice" in model:
        instruction = body["ref_text"].rpartition("<|endofprompt|>")[0]
    elif "voxcpm" in model and "ref_text" not in body:
        instruction, text = re.fullmatch(r"(\(.*?\))?(.*)", text).groups("")
    elif "qwen" in model and body.get("voice") == "eric" and body.get("language", "Auto") in ("Chinese", "Auto"):
        instruction = "四川话"
    return text, next((dialect for name, dialect in DIALECTS.items() if name in instruction), "mandarin")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text, dialect = _understood(body)
        server.asked.append({**body, "path": self.path, "key": self.headers["Authorization"], "dialect": dialect})
        fault = server.faults.pop(0) if server.faults else server.fault_of(body)
        if fault == "stall":
            return time.sleep(1)
        if isinstance(fault, int):
            return self.answer(fault, b'{"error": "No."}', {"Retry-After": "0.2"} if fault == 429 else {})
        with _speaking:
            wav = _wav(server.engine, text, dialect, "m01" if body.get("voice") in ("onyx", "eric") else "f01")
        wav = codec.encode(np.zeros(16_000), 16_000, "WAV") if fault == "silence" else wav
        half = wav[: len(wav) // 2]
        return self.answer(
            200,
            {"half": half, "half, unsaid": half, "json": b'{"audio": null}', "nothing": b""}.get(fault, wav),
            {"half": {"Content-Length": len(wav)}, "truncated": {"X-Audio-Truncated": "true"}}.get(fault, {}),
        )

    def answer(self, status, content, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "audio/wav", "Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(engine):
    """`faults` befall the next requests, and after them `fault_of` a request's body says."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.engine, server.asked, server.faults, server.fault_of = engine, [], [], lambda body: None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()

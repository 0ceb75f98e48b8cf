"""llama.cpp's and Ollama's servers on a loopback port, for as long as a `with` block lasts."""

import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import torch

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Server:
    port: int

    def ask(self, path, **body):
        data = json.dumps(body).encode() if body else None
        with _DIRECT.open(f"http://127.0.0.1:{self.port}{path}", data, timeout=120) as response:
            return json.loads(response.read().decode(errors="replace"))


class LlamaCpp(Server):
    def encode(self, text):
        return self.ask("/tokenize", content=text, add_special=True)["tokens"]

    def decode(self, ids):
        return self.ask("/detokenize", tokens=ids)["content"]

    def greedy(self, prompt, tokens, *, banned=()):
        """The reply, with `tokens` and `content`."""
        bias = [[token, False] for token in banned]
        return self.ask(
            "/completion", prompt=prompt, n_predict=tokens, temperature=0, return_tokens=True, logit_bias=bias
        )

    def next_log_probs(self, ids, *, likeliest, of_token):
        """The ids and log probabilities of the likeliest next tokens.

        The server reports nothing for half a character, so it is made to choose the whole token `of_token`.
        """
        reply = self.ask("/completion", prompt=ids, n_predict=1, n_probs=likeliest, logit_bias=[[of_token, 1e4]])
        top = reply["completion_probabilities"][0]["top_logprobs"]
        return [each["id"] for each in top], torch.tensor([each["logprob"] for each in top])


@dataclass(frozen=True)
class Ollama(Server):
    environment: dict

    def create(self, name, modelfile):
        command = ["ollama", "create", name, "-f", modelfile]
        subprocess.run(command, env=self.environment, check=True, capture_output=True)

    def greedy(self, name, tokens, **body):
        """The reply to a `prompt` or to `messages`."""
        options = {"temperature": 0, "repeat_penalty": 1, "num_predict": tokens, "num_ctx": 512, "num_thread": 1}
        path = "/api/chat" if "messages" in body else "/api/generate"
        return self.ask(path, model=name, stream=False, options=options, **body)

    def prompt_for(self, name, messages):
        return self.greedy(name, 1, messages=messages, _debug_render_only=True)["_debug_info"]["rendered_template"]


@contextmanager
def llama_cpp(gguf):
    """Attention is kept in float32, so that what differs from transformers is the file's doing."""
    server = LlamaCpp(_free_port())
    flags = f"--host 127.0.0.1 --port {server.port} -c 512 -np 1 -t 1 -fa off -ctk f32 -ctv f32 --no-warmup -fit off"
    with _running(["llama-server", "-m", gguf, *flags.split()], server, "/health", os.environ):
        yield server


@contextmanager
def ollama():
    """With a home and a store of its own."""
    port = _free_port()
    with tempfile.TemporaryDirectory() as home:
        settings = {"HOME": home, "OLLAMA_MODELS": home, "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
        server = Ollama(port, {"PATH": os.environ["PATH"], "OLLAMA_MAX_LOADED_MODELS": "1", **settings})
        with _running(["ollama", "serve"], server, "/api/version", server.environment):
            yield server


def part_characters(tokenizer):
    """The tokens that are only part of a character, which random weights write and the servers do not return."""
    return [token for token in range(len(tokenizer)) if "\ufffd" in tokenizer.decode([token])]


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _running(command, server, ready, environment):
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + 300
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(OSError):
                    server.ask(ready)
                    break
                time.sleep(0.05)
            else:
                log.seek(0)
                raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode(errors='replace')[-3000:]}")
            yield
        finally:
            process.terminate()

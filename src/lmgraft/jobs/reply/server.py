"""A model behind a server that speaks OpenAI's chat protocol.

http.client knows no proxy and follows no redirect, so mail goes to the address that the user named and to no other.
"""

import json
import os
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

import regex

from lmgraft.errors import InputError, require
from lmgraft.text.conversations import Conversation

KEY = "LMGRAFT_API_KEY"  # and not OPENAI_API_KEY, which is meant for one server only
PATIENCE, LONGEST_RESPONSE = 600, 1_000_000  # seconds, bytes

_ADDRESS = regex.compile(r"(?i)https?://(?:[a-z\d_.-]+|\[[\da-f:.]+\])(?::(?P<port>\d{1,5}))?(?:/[\w./~%-]*)?", regex.A)


def is_address(model: str) -> bool:
    """Or an attempt at one, such as localhost:8080."""
    return bool(regex.match(r"\s*\w+://|[\w.-]+:\d+(/|$)", model))


class Server:
    def __init__(self, address: str, name: str | None) -> None:
        if not (parts := _ADDRESS.fullmatch(address := address.strip())) or int(parts["port"] or 0) > 65535:
            raise InputError(f"--model is no plain address such as http://localhost:8080/v1; put any key in {KEY}.")
        self.address, self._url, self._key = address, urlsplit(address), os.environ.get(KEY, "").strip()
        require(self._key.isascii() and self._key.isprintable(), KEY, "hidden", "one line of ASCII")
        self.name = name or self._only_model()

    def complete(self, messages: Conversation, room: int, shape: Any = None) -> str:
        """The greedy reply, of up to `room` tokens, and in a `Shape` if one is given."""
        body = {"model": self.name, "messages": messages, "temperature": 0, "max_tokens": room}
        if shape:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "found", "schema": shape.schema}}
        match self._request("chat/completions", body):
            case {"choices": [{"message": {"content": str() | None as text}}, *_]}:
                return text or ""
        raise InputError(f"{self.address} does not answer in OpenAI's chat protocol; check --model.")

    def _only_model(self) -> str:
        match self._request("models"):
            case {"data": [{"id": str(name)}]}:
                return name
            case {"data": [_, _, *_] as listed}:
                names = ", ".join(repr(each.get("id")) for each in listed[:10] if isinstance(each, dict))
                raise InputError(f"{self.address} has several models ({names}); choose one with --served-model.")
        raise InputError(f"{self.address} lists no model; name one with --served-model.")

    def _request(self, route: str, body: Any = None) -> Any:
        base = self._url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        try:
            with closing(kind(self._url.netloc, timeout=PATIENCE)) as connection:
                connection.request("POST" if body else "GET", f"{base}/{route}", body and json.dumps(body), headers)
                content = (response := connection.getresponse()).read(LONGEST_RESPONSE)
            if response.status == 200:
                return json.loads(content)
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(
                f"{self.address} gives no answer ({error!r}); start the server, or fix --model."
            ) from error
        if 300 <= response.status < 400:
            target = response.getheader("Location", "")[:200]
            raise InputError(f"{self.address} redirects to {target!r}; if mail may go there, name that in --model.")
        said = content.decode(errors="replace")[:200]
        raise InputError(f"{self.address} answers {response.status}, {said!r}; check the server, --model and {KEY}.")

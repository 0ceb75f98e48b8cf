"""The Modelfile that tells Ollama how to prompt a GGUF file, and when to stop."""

from lmgraft.jobs.runtimes.chat import ChatLayout
from lmgraft.jobs.runtimes.destination import MARK
from lmgraft.jobs.runtimes.vocabulary import Vocabulary


def modelfile(gguf_name: str, vocabulary: Vocabulary, layout: ChatLayout | None) -> str:
    tokenizer = vocabulary.tokenizer
    stops = [vocabulary.tokens[end] for end in vocabulary.ends]
    template = "{{ .Prompt }}"
    if layout:
        template = _chat_template(layout, begin=tokenizer.bos_token if vocabulary.adds_begin else "")
        special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        stops += [token for token in special if layout.after_answer.lstrip().startswith(token)]
    # A Modelfile has no escapes. Ollama stops at an end token by its id too.
    stops = [stop for stop in dict.fromkeys(stops) if stop.isprintable() and '"' not in stop]
    lines = [f"# {MARK}", f"FROM ./{gguf_name}", f'TEMPLATE """{template}"""']
    return "\n".join([*lines, *(f'PARAMETER stop "{stop}"' for stop in stops), ""])


def _chat_template(layout: ChatLayout, *, begin: str) -> str:
    """A Go template. Ollama adds the `begin` token itself, and gathers all system messages in .System."""
    return (
        ("{{ if .System }}" + _text(layout.before_system.removeprefix(begin)))
        + ("{{ .System }}" + _text(layout.after_system))
        + ("{{ else }}" + _text(layout.opening.removeprefix(begin)) + "{{ end }}")
        + "{{ $last := `` }}{{ range .Messages }}"
        + ("{{ if eq .Role `assistant` }}" + _text(layout.before_answer) + "{{ .Content }}{{ $last = `answer` }}")
        + "{{ else if ne .Role `system` }}"
        + ("{{ if eq $last `answer` }}" + _text(layout.after_answer) + "{{ else if $last }}\n\n{{ end }}")
        + "{{ .Content }}{{ $last = `question` }}{{ end }}{{ end }}"
        + ("{{ if ne $last `answer` }}" + _text(layout.before_reply) + "{{ end }}")
    )


def _text(text: str) -> str:
    """Escape what would start an action, end the template, or be dropped by Ollama's parser as unprintable."""
    return "".join(
        each if each == "\n" or (each.isprintable() and each not in '{"') else f'{{{{ "\\U{ord(each):08x}" }}}}'
        for each in text
    )

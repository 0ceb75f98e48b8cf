"""The Modelfile that tells Ollama how to prompt a GGUF file, how to choose tokens, and when to stop."""

from transformers import GenerationConfig

from lmgraft.jobs.runtimes.chat import ChatLayout
from lmgraft.jobs.runtimes.destination import MARK
from lmgraft.jobs.runtimes.vocabulary import Vocabulary

PENALISED_TOKENS = 4096  # transformers penalises all of the context, and Ollama's -1 for that turns the penalty off


def modelfile(
    gguf_name: str,
    vocabulary: Vocabulary,
    layout: ChatLayout | None,
    generation: GenerationConfig,
    *,
    translates: bool = False,
) -> str:
    tokenizer = vocabulary.tokenizer
    stops = [vocabulary.tokens[end] for end in vocabulary.ends]
    # A line end tells a translator that the sentence is whole, even one without a full stop.
    template = "{{ .Prompt }}" + "{{ if eq (printf `%.9s` .Prompt) `Translate` }}\n{{ end }}" * translates
    if layout:
        template = _chat_template(layout, begin=tokenizer.bos_token if vocabulary.adds_begin else "")
        special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        stops += [token for token in special if layout.after_answer.lstrip().startswith(token)]
    # A Modelfile has no escapes. Ollama stops at an end token by its id too.
    stops = [stop for stop in dict.fromkeys(stops) if stop.isprintable() and '"' not in stop]
    lines = [f"# {MARK}", f"FROM ./{gguf_name}", f'TEMPLATE """{template}"""']
    lines += [f"PARAMETER {name} {value:g}" for name, value in _sampling(generation).items()]
    return "\n".join([*lines, *(f'PARAMETER stop "{stop}"' for stop in stops), ""])


def _sampling(generation: GenerationConfig) -> dict[str, float]:
    """As transformers would. Left alone, Ollama samples at 0.8 among 40 tokens, and penalises every repeat."""

    def given(name: str, usual: float) -> float:
        return usual if (value := getattr(generation, name)) is None else float(value)

    penalty = given("repetition_penalty", 1)
    return {
        "temperature": given("temperature", 1) if generation.do_sample else 0,
        "top_k": given("top_k", 50),
        "top_p": given("top_p", 1),
        "min_p": given("min_p", 0),
        "repeat_penalty": penalty,
        **({} if penalty == 1 else {"repeat_last_n": PENALISED_TOKENS}),
    }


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

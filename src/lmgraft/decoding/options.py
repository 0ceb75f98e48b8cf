"""How text is drawn from a model."""

from dataclasses import dataclass

from lmgraft.errors import require


@dataclass(frozen=True, kw_only=True)
class GenerateOptions:
    samples: int = 1
    max_tokens: int = 80
    temperature: float = 0.8  # 0 always takes the likeliest token
    top_p: float = 0.95
    chat: bool = False  # the prompt is a user's message, and each sample a reply
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        require(1 <= self.samples <= 100_000, "--samples", self.samples, "from 1 to 100,000")
        require(self.max_tokens >= 1, "--max-tokens", self.max_tokens, "at least 1")
        require(self.temperature >= 0, "--temperature", self.temperature, "0 or more")
        require(0 < self.top_p <= 1, "--top-p", self.top_p, "above 0 and at most 1")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")

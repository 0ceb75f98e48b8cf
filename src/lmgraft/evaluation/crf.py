"""A linear-chain conditional random field."""

import torch
from torch import Tensor, nn


class Crf(nn.Module):
    """Scores are (sentences, places, tags), and `inside` (sentences, places) is false for padding."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.moves = nn.Parameter(torch.zeros(tags, tags))  # from the row's tag to the column's
        self.first = nn.Parameter(torch.zeros(tags))

    def loss(self, scores: Tensor, tags: Tensor, inside: Tensor) -> Tensor:
        """The negative log probability of all the sentences' tags."""
        with torch.autocast(scores.device.type, enabled=False):
            scores, tags = scores.float(), tags.clamp(min=0)
            path = (scores.gather(2, tags[..., None])[..., 0] * inside).sum() + self.first[tags[:, 0]].sum()
            path = path + (self.moves[tags[:, :-1], tags[:, 1:]] * inside[:, 1:]).sum()
            # The forward algorithm on probabilities that are rescaled at each place, so that a step is one product.
            peaks, moves = scores.detach().amax(2, keepdim=True), self.moves.exp()
            reach, totals = self.first.exp(), []
            for weights in (scores - peaks).exp().unbind(1):
                reach = reach * weights
                totals.append(reach.sum(1, keepdim=True))
                reach = (reach / totals[-1]) @ moves
            return ((torch.stack(totals, 1).log() + peaks)[..., 0] * inside).sum() - path

    def best(self, scores: Tensor, inside: Tensor) -> Tensor:
        """Viterbi's path of each sentence."""
        best, trail = scores[:, 0].float() + self.first, []
        stay = torch.arange(len(self.first), device=scores.device)
        for at in range(1, scores.shape[1]):
            top, source = (best[:, :, None] + self.moves).max(1)
            best = torch.where(inside[:, at, None], top + scores[:, at], best)
            trail.append(torch.where(inside[:, at, None], source, stay))
        path = [best.argmax(1, keepdim=True)]
        for source in reversed(trail):
            path.append(source.gather(1, path[-1]))
        return torch.cat(path[::-1], 1)

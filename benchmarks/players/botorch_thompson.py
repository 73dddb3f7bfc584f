"""BoTorch's Thompson sampling, which is the usual advice for large batches."""

import pandas as pd
import torch
from botorch.generation import MaxPosteriorSampling
from botorch.models import SingleTaskGP

from benchmarks.players.botorch_ei import OPENING, BotorchPlayer, fitted

CANDIDATES, LEADERS, RADIUS = 1500, 5, 0.12


class ThompsonPlayer(BotorchPlayer):
    """`MaxPosteriorSampling` on `SingleTaskGP`, for one objective.

    It has no default candidates. It gets a table's rows, or else points of which two thirds are near the best runs.
    """

    def propose(self, n: int) -> pd.DataFrame:
        if len(self.results) < OPENING:
            return self.opening(n)
        x, y = torch.tensor(self.encode(self.results)), torch.tensor(self.gains(self.results))
        if self.lab.candidates is None:
            centres = x[y[:, 0].topk(LEADERS).indices].repeat(2 * CANDIDATES // 3 // LEADERS, 1)
            near = (centres + RADIUS * torch.randn_like(centres)).clamp(0, 1)
            rows = pd.concat([self.decode(near.numpy()), self.opening(CANDIDATES // 3)])
        else:
            rows = self.unmeasured()
        choices = torch.tensor(self.encode(rows))
        sampler = MaxPosteriorSampling(fitted(SingleTaskGP(x, y)), replacement=False)
        with torch.no_grad():
            points = sampler(choices, num_samples=n)
        return rows.iloc[[int((choices - point).norm(dim=1).argmin()) for point in points]]

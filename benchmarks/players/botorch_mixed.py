"""BoTorch as its docs advise for categories and for noise."""

import numpy as np
import pandas as pd
import torch
from botorch.acquisition import AcquisitionFunction
from botorch.acquisition.logei import qLogNoisyExpectedImprovement
from botorch.models import MixedSingleTaskGP, SingleTaskGP

from benchmarks.players.botorch_ei import BotorchPlayer, fitted
from benchmarks.players.peer import ends
from hitlbo.labs.scoring import Floats
from hitlbo.problem import Categorical


class MixedPlayer(BotorchPlayer):
    """`MixedSingleTaskGP` where a table has categories, and log noisy EI. It takes one objective."""

    @property
    def width(self) -> int:
        return len(self.names)

    def encode(self, runs: pd.DataFrame) -> Floats:
        """Numbers scaled to [0, 1], and each category as the index of its level."""
        columns = [
            runs[item.name].map(item.levels.index)
            if isinstance(item, Categorical)
            else (runs[item.name] - ends(item)[0]) / np.ptp(ends(item))
            for item in self.lab.parameters
        ]
        return np.column_stack(columns).astype(float)

    def _acquisition(self, n: int) -> AcquisitionFunction:
        x, y = torch.tensor(self.encode(self.results)), torch.tensor(self.gains(self.results))
        categories = [column for column, item in enumerate(self.lab.parameters) if isinstance(item, Categorical)]
        model = MixedSingleTaskGP(x, y, cat_dims=categories) if categories else SingleTaskGP(x, y)
        return qLogNoisyExpectedImprovement(fitted(model), X_baseline=x)

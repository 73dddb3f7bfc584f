"""BoTorch on one source."""

import pandas as pd
import torch
from botorch.acquisition import AcquisitionFunction, LogExpectedImprovement, qLogExpectedImprovement
from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf, optimize_acqf_discrete
from gpytorch.mlls import ExactMarginalLogLikelihood
from torch.quasirandom import SobolEngine

from benchmarks.players.peer import Peer
from hitlbo.labs import Lab
from hitlbo.labs.scoring import maximised

OPENING = 5
SEARCH = {"num_restarts": 10, "raw_samples": 512}


class BotorchPlayer(Peer):
    """`SingleTaskGP` with its default priors, and log EI or log noisy EHVI from the lab's own references.

    BoTorch has no default opening or search effort. It gets five runs (Sobol, or random rows of a table) and ten
    restarts from 512 points. Categories are one-hot. On a table it scores every unmeasured row. Batches are greedy.
    """

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        torch.manual_seed(lab.seed)
        self.sobol = SobolEngine(self.width, scramble=True, seed=lab.seed)
        self.cube = torch.tensor([[0.0] * self.width, [1.0] * self.width], dtype=torch.double)

    def propose(self, n: int) -> pd.DataFrame:
        if len(self.results) < OPENING:
            return self.opening(n)
        acquisition = self._acquisition(n)
        if self.lab.candidates is None:
            points, _ = optimize_acqf(acquisition, self.cube, q=n, sequential=True, **SEARCH)
            return self.decode(points.numpy())
        rows = self.unmeasured().sample(frac=1, random_state=self.rng)  # shuffled, so that ties favour no level
        choices = torch.tensor(self.encode(rows))
        points, _ = optimize_acqf_discrete(acquisition, q=n, choices=choices)
        return rows.iloc[[int((choices - point).norm(dim=1).argmin()) for point in points]]

    def opening(self, n: int) -> pd.DataFrame:
        """Runs chosen without a model."""
        if self.lab.candidates is None:
            return self.decode(self.sobol.draw(n, dtype=torch.double).numpy())
        return super().propose(n)

    def _acquisition(self, n: int) -> AcquisitionFunction:
        x, y = torch.tensor(self.encode(self.results)), torch.tensor(self.gains(self.results))
        model = fitted(SingleTaskGP(x, y))
        if y.shape[1] == 1:
            return (LogExpectedImprovement if n == 1 else qLogExpectedImprovement)(model, best_f=y.max())
        reference = [float(maximised(*pair)) for pair in zip(self.lab.objectives, self.lab.references, strict=True)]
        return qLogNoisyExpectedHypervolumeImprovement(model, reference, X_baseline=x, prune_baseline=True)


def fitted(model: SingleTaskGP) -> SingleTaskGP:
    """The model, with its hyperparameters at their most probable."""
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model

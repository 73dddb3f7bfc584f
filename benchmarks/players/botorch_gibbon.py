"""BoTorch with cheap sources."""

import pandas as pd
import torch
from botorch.acquisition import AcquisitionFunction, PosteriorMean
from botorch.acquisition.cost_aware import InverseCostWeightedUtility
from botorch.acquisition.max_value_entropy_search import qMultiFidelityLowerBoundMaxValueEntropy
from botorch.models import SingleTaskMultiFidelityGP
from botorch.models.deterministic import GenericDeterministicModel
from botorch.optim import optimize_acqf

from benchmarks.players.botorch_ei import OPENING, SEARCH, BotorchPlayer, fitted
from hitlbo.problem import Source

SITES_FOR_MAXIMA = 1000


class GibbonPlayer(BotorchPlayer):
    """`SingleTaskMultiFidelityGP` with its default kernel, and multi-fidelity GIBBON per cost, one run at a time.

    It opens with five runs on each source. GIBBON seeks to know the maximum rather than to run it, so the last
    primary run goes to the model's best point.
    """

    def propose(self, n: int) -> pd.DataFrame:
        for source in self.lab.sources:
            if (self.results["source"] == source.name).sum() < OPENING:
                return self.opening(1).assign(source=source.name)
        x = torch.cat([self._inputs(run, self._source(run)) for _, run in self.results.groupby("source")])
        y = torch.cat([torch.tensor(self.gains(run)) for _, run in self.results.groupby("source")])
        model = fitted(SingleTaskMultiFidelityGP(x, y, data_fidelities=[self.width]))
        if self.remaining < 2 * self.lab.primary.cost:
            return self._best_run(PosteriorMean(model), self.lab.primary)[1]
        acquisition = self._gibbon(model)
        return max((self._best_run(acquisition, source) for source in self.lab.sources), key=lambda best: best[0])[1]

    def _source(self, runs: pd.DataFrame) -> Source:
        return next(source for source in self.lab.sources if source.name == runs["source"].iloc[0])

    def _inputs(self, runs: pd.DataFrame, source: Source) -> torch.Tensor:
        return torch.nn.functional.pad(torch.tensor(self.encode(runs)), (0, 1), value=_fidelity(source))

    def _gibbon(self, model: SingleTaskMultiFidelityGP) -> AcquisitionFunction:
        sites = self.opening(SITES_FOR_MAXIMA) if self.lab.candidates is None else self.lab.candidates

        def cost(x: torch.Tensor) -> torch.Tensor:
            return sum(source.cost * (x[..., -1:] == _fidelity(source)).double() for source in self.lab.sources)

        return qMultiFidelityLowerBoundMaxValueEntropy(
            model,
            self._inputs(sites, self.lab.primary),
            cost_aware_utility=InverseCostWeightedUtility(GenericDeterministicModel(cost)),
            project=lambda x: torch.nn.functional.pad(x[..., : self.width], (0, 1), value=1.0),
        )

    def _best_run(self, acquisition: AcquisitionFunction, source: Source) -> tuple[float, pd.DataFrame]:
        if self.lab.candidates is None:
            cube = torch.cat([self.cube, self.cube[:, :1]], dim=1)
            fixed = {self.width: _fidelity(source)}
            point, score = optimize_acqf(acquisition, cube, q=1, fixed_features=fixed, **SEARCH)
            return float(score), self.decode(point[:, :-1].numpy()).assign(source=source.name)
        rows = self.unmeasured(source.name)
        with torch.no_grad():
            scores = acquisition(self._inputs(rows, source).unsqueeze(1))
        return float(scores.max()), rows.iloc[[int(scores.argmax())]].assign(source=source.name)


def _fidelity(source: Source) -> float:
    return 1.0 if source.primary else source.fidelity

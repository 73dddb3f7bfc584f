"""The public facade. It holds the only mutable state, and leaves the logic to the packages below it."""

from hitlbo.optimizer.facade import Optimizer

__all__ = ["Optimizer"]

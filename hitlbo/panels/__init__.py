"""The workbench, in ipywidgets and bqplot. It reaches a campaign through the public interface only."""

from hitlbo.panels.workbench import build, setup_form

__all__ = ["build", "setup_form"]

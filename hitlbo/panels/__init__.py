"""The workbench, in ipywidgets and bqplot. It reaches a campaign through the public interface only."""

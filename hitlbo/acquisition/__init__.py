"""Pure scores of Gaussian predictions. Every objective is maximised here."""

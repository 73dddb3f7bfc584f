"""The one exception and the one warning that hitlbo raises."""


class HitlboError(ValueError):
    """A refusal. The message names the cause and the way out, and the campaign is unchanged."""


class HitlboWarning(UserWarning):
    """The call went through, but something in it deserves a second look."""

class Refused(ValueError):
    """A request that cannot be met, in words for the person who made it. Pages, API, commands and jobs all show it."""

"""The one exception that the package raises for a problem that its user can mend."""


class SlpnError(ValueError):
    """Its message names the cause and the remedy. The CLI prints it without a traceback."""

"""The error of an outside program."""


class ToolError(RuntimeError):
    """A tool is missing, or did not do its job. The message says what would put that right."""

"""The errors that reach a user. Their messages are whole sentences, shown without a traceback."""


class HarnessError(Exception):
    """The run could not go on. Whatever was played is stored."""

    exit_status = 1


class ConfigError(HarnessError):
    """The config, an input file or the command line is at fault."""

    exit_status = 2

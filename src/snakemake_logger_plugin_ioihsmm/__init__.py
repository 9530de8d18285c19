"""Hands Snakemake's progress to `ioihsmm run`. Snakemake finds a plugin by its package's name."""

import logging

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_SHOWN = (LogEvent.WORKFLOW_STARTED, LogEvent.RUN_INFO, LogEvent.PROGRESS)


class LogHandler(LogHandlerBase):
    """Leaves Snakemake's own output as it is."""

    writes_to_stream = writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # so that --quiet does not hide the events

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "event", None) in _SHOWN:
            logging.getLogger("ioihsmm").handle(record)

"""The command line. It parses and prints; each command is a thin call of a public function."""

import atexit
import gc
import io
import os
import sys
import warnings

from earmark.views.terminal import tell


def main() -> None:
    """Run a command. Exit 0 is success, 1 means that some work failed, 2 is bad usage or input."""
    # Work is spread over processes, each told its share of threads; an idle BLAS pool only slows start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any use in collecting them on the way out
    from earmark.cli.app import make_app
    from earmark_scorer import EarmarkError, InputError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks ± or a name's letters is no fault
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    try:
        make_app("".join(sys.argv[1:2]))(prog_name="earmark")
    except EarmarkError as error:
        tell(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        tell(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(2)

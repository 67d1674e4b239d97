"""The `homoglyph` command."""

import atexit
import gc
import io
import logging
import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from homoglyph.errors import HomoglyphError
from homoglyph.files import legible
from homoglyph_cli import commands

_MEND_OPENCV = (
    "Another OpenCV package may have replaced or removed it. Run: pip install --force-reinstall --no-deps "
    "opencv-python-headless (or: uv sync --reinstall-package opencv-python-headless)"
)


class _Mistake(click.ClickException):
    exit_code = 2

    def format_message(self) -> str:
        return legible(self.message)


class _Notices(logging.Handler):
    """Prints what the library logs, each message once: a command may open one file several times.

    The library logs an error where it has left some of the input out and gone on.
    """

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()
        self.incomplete = False

    def emit(self, record: logging.LogRecord) -> None:
        self.incomplete |= record.levelno >= logging.ERROR
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            click.echo(legible(message), err=True)


class _Commands(click.Group):
    """Each public module of `commands` holds one click command, named `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(commands.__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        log, notices = logging.getLogger("homoglyph"), _Notices()
        log.addHandler(notices)
        try:
            result = super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except HomoglyphError as error:
            raise _Mistake(str(error)) from None
        except OSError as error:
            raise _Mistake(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from None
        except ImportError as error:
            if error.name != "cv2":
                raise
            raise _Mistake(f"OpenCV cannot be loaded: {error}. {_MEND_OPENCV}") from None
        except MemoryError:
            raise _Mistake("Out of memory. Split the input, or use fewer --workers.") from None
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(130)
        finally:
            log.removeHandler(notices)
        return ctx.exit(1) if notices.incomplete else result


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="homoglyph")
def main() -> None:
    """Tools for the mistakes that OCR makes in Chinese, Japanese and Korean.

    \b
    Example:
      homoglyph link ocr.csv registry.csv --on name -o linked.csv
    """
    gc.set_threshold(100_000)  # importing numba alone would set off hundreds of collections that find nothing
    atexit.register(gc.freeze)  # and the last collection, on the way out, takes longest
    warnings.filterwarnings("ignore", "Image size .* exceeds limit")  # we refuse such an image, in our own words
    # Results are CJK text, which a legacy locale's encoding cannot hold.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

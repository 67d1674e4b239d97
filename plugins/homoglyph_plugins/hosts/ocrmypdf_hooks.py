"""`ocrmypdf --homoglyph`: the text layer is an engine's reading, corrected with the evidence of the whole PDF.

OCRmyPDF imports this on every run, so the rest of homoglyph is imported only once the option is seen.
"""

from argparse import ArgumentParser
from collections.abc import Callable, Generator, Iterable
from itertools import chain, islice
from typing import Any

from ocrmypdf import Executor, PageContext, hookimpl


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "homoglyph", "Chinese, Japanese and Korean text, with misread look-alikes corrected"
    )
    group.add_argument("--homoglyph", action="store_true", help="Read and correct the pages with homoglyph.")
    group.add_argument("--homoglyph-engine", metavar="NAME", help="The engine that reads them (default: rapidocr).")
    group.add_argument("--homoglyph-weights", metavar="DIR", help="A folder with the engine's own models.")
    group.add_argument("--homoglyph-review", metavar="DIR", help="Also write the review page and tables here.")


def _asked(options: Any) -> bool:
    names = ("homoglyph", "homoglyph_engine", "homoglyph_weights", "homoglyph_review")
    return any(getattr(options, name, None) for name in names)


@hookimpl
def check_options(options: Any) -> None:
    if _asked(options):
        from homoglyph_plugins.hosts.ocrmypdf_passes import prepare

        prepare(options)


@hookimpl(tryfirst=True)
def get_ocr_engine(options: Any) -> Any:
    if not _asked(options):
        return None
    from homoglyph_plugins.hosts.ocrmypdf_passes import PageCollector

    return PageCollector()


@hookimpl(wrapper=True)
def get_executor() -> Generator[None, Executor, Executor]:
    return _HoldingExecutor((yield))


class _HoldingExecutor(Executor):
    """Holds back the pages' results until all are in, since no hook lies between the last page and the PDF's assembly.

    All other work goes to the real executor untouched. This hook is not told the options, but each page's task is.
    """

    def __init__(self, inner: Executor) -> None:
        super().__init__(pbar_class=inner.pbar_class)
        self._inner = inner

    def _execute(self, *, task_arguments: Iterable[Any], task_finished: Callable[..., None], **job: Any) -> None:
        rest = iter(task_arguments)
        first = list(islice(rest, 1))
        page = first[0][0] if first and first[0] else None
        if not (isinstance(page, PageContext) and _asked(page.options)):
            self._inner(task_arguments=chain(first, rest), task_finished=task_finished, **job)
            return
        from homoglyph_plugins.hosts.ocrmypdf_passes import write_layers

        results = []

        def hold(result: Any, bar: Any) -> None:
            results.append(result)
            bar.update()

        labelled = job | {"progress_kwargs": job["progress_kwargs"] | {"desc": "Preparing pages"}}
        self._inner(task_arguments=chain(first, rest), task_finished=hold, **labelled)
        write_layers([result for result in results if result.ocr], page.work_folder, page.options)
        with self.pbar_class(**job["progress_kwargs"] | {"desc": "Adding text"}) as bar:
            for result in results:
                task_finished(result, bar)

"""Show the docstrings' examples as code in the API reference. Markdown would take their `>>>` for quotations."""

import re

import griffe


class FenceExamples(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            obj.docstring.value = re.sub(r"(?m)^>>> .*(?:\n.+)*", r"```pycon\n\g<0>\n```", obj.docstring.value)

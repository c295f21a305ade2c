"""Directives that give the processes' options, outputs and signatures, from the catalogue."""

import re

from sphinx.util.docutils import SphinxDirective

from hawk import catalogue, signatures


def text(value):
    return re.sub(r"([|*<_`\[])", r"\\\1", str(value))


def accepted(item):
    kinds = {"dataset": "data file", "document": "JSON file", "string": "text"}
    words = ", ".join(f"`{choice}`" for choice in item.choices) or kinds.get(item.kind, item.kind)
    if item.minimum is not None:
        words += f" from {item.minimum:,}"
    if item.maximum is not None:
        words += f" to {item.maximum:,}"
    return words + ("; repeatable" if item.repeatable else "")


def default(item):
    return (
        "required" if item.required else "" if item.default in (None, []) else f"`{item.default}`"
    )


class ProcessTables(SphinxDirective):
    required_arguments = 1

    def run(self):
        process = catalogue.find(self.arguments[0])
        lines = ["| Option | Values | Default | Meaning |", "|---|---|---|---|"]
        lines += [
            f"| `{item.name}` | {accepted(item)} | {default(item)} | {text(item.description)} |"
            for item in process.options.inputs()
        ]
        lines += ["", "| Output file | Content |", "|---|---|"]
        files = {}
        for output in process.outputs:  # one row for all the formats of a figure
            files.setdefault(output.maker or output.identifier, []).append(output)
        for first, *others in files.values():
            names = ", ".join(f"`{output.file_name}`" for output in (first, *others))
            title = first.title.removesuffix(" (PDF)")
            lines.append(f"| {names} | {text(title)}. {text(first.caption)} |")
        return self.parse_text_to_nodes("\n".join(lines))


class Functions(SphinxDirective):
    def run(self):
        sections = (
            f"## `hawk.{one.identifier}`\n\n[{one.question}](processes/{one.identifier}.md)\n\n"
            f"```python\n{signatures.signature(one)} ...\n```\n"
            for one in catalogue.processes()
        )
        return self.parse_text_to_nodes("\n".join(sections), allow_section_headings=True)


def setup(app):
    app.add_directive("hawk-functions", Functions)
    app.add_directive("hawk-process", ProcessTables)
    return {"parallel_read_safe": True}

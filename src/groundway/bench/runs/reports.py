"""A report as a folder: report.md, report.html and tables as CSV."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from groundway.core.files import refuse_overwrite, write_atomically
from groundway.render.blocks import Block, Heading, Table, to_csv, to_markdown
from groundway.render.pages import report_page


def write_report_files(
    folder: Path, title: str, blocks: Sequence[Block], tables: Mapping[str, Table], *, inputs: Sequence[Path]
) -> None:
    files = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
    files |= {"report.md": to_markdown([Heading(title, level=1), *blocks]), "report.html": report_page(title, blocks)}
    for name in files:
        refuse_overwrite(folder / name, inputs)
    for name, content in files.items():
        write_atomically(folder / name, content)

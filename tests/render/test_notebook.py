from pathlib import Path

import nbformat
from lxml import html
from nbclient import NotebookClient


def test_the_tour_runs_and_its_results_show_as_maps(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, startup_timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    frames = [html.fromstring(output.data["text/html"]) for output in outputs if "data" in output]
    pages = [frame.xpath("//iframe/@srcdoc")[0] for frame in frames]
    for page, role in zip(pages, ("inferred", "catchment", "route"), strict=True):
        assert f'class="role-{role} ' in page and 'class="base-street ' in page
    assert "contradicted" in "".join(output.get("text", "") for output in outputs)

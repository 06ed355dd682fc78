"""The committed results are kept equal to a run."""

import json
import shutil

import nbformat
import pandas as pd
import pytest

from scripts import published

TABLE = pd.DataFrame(
    {"method": "js", "tau": 0.25, "k": 0.0002, "p": 1e-8, "x": 0.5, "ours": "0.100 [0.05, 0.15]"}, index=[0]
)


@pytest.mark.parametrize(
    "change",
    [{"tau": 0.252}, {"k": 0.000201}, {"p": 0.001}, {"x": 0.53}, {"ours": "0.101 [0.06, 0.15]"}],
    ids=str,
)
def test_rounding_is_no_difference(change):
    assert not published.differences(TABLE, TABLE.assign(**change), "t")


@pytest.mark.parametrize(
    "change",
    [
        *({"tau": value} for value in (0.26, float("nan"), float("inf"))),
        *(
            {"k": 0.0003},
            {"p": 0.1},
            {"x": 0.6},
            {"method": "kl"},
            {"ours": "0.120 [0.05, 0.15]"},
            {"more": 1},
        ),
    ],
    ids=str,
)
def test_a_changed_result_is_one(change):
    assert published.differences(TABLE, TABLE.assign(**change), "t")


def test_refresh_makes_the_checkout_pass_a_check_that_it_failed(tmp_path, monkeypatch):
    monkeypatch.setattr(published, "results", lambda figures: (figures / "fig9.csv").read_text())
    project, run = tmp_path / "project", tmp_path / "run"
    (project / "figures").mkdir(parents=True)
    (project / "notebooks").mkdir()
    cells = [nbformat.v4.new_code_cell("1", metadata={"tags": []})]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"klearn": {"start": 1}})
    nbformat.write(notebook, project / "notebooks/01_a.ipynb")
    shutil.copytree(project, run)
    (project / "README.md").write_text("<!-- results -->\n<!-- /results -->")
    (project / "figures/dropped.png").touch()
    (project / "figures/fig9.csv").write_text("tau\n0.2\n")
    (run / "figures/fig9.csv").write_text("tau\n0.3\n")
    assert [problem.split()[0] for problem in published.check(run, project)] == [
        "dropped.png",
        "fig9:tau,",
        "the",
    ]

    def refresh(caveat):
        manifest = {"suite": "open", "notebooks": {"01_a": {"status": "ok", "caveat": caveat}}}
        (run / "manifest.json").write_text(json.dumps(manifest))
        published.refresh(run, project)

    with pytest.raises(SystemExit, match="default parameters"):
        refresh("made with seed=5")
    refresh("")
    assert not published.check(run, project)
    assert nbformat.read(project / "notebooks/01_a.ipynb", 4).metadata.klearn == {"start": 1}

"""Figures are drawn from saved tables alone."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import klearn_utils
from klearn_utils import KLearnError
from klearn_utils._support.errors import KLearnWarning
from klearn_utils._support.storage import PROJECT
from klearn_utils._support.tables import to_csv
from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.figures import catalog
from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.study.artifacts import Artifacts

LONG = "-regional_newspapers_autumn_2024_final_v2"


def toy(table):
    figure, axes = plots.panels(4, 1.2)
    for ax in axes:
        ax.plot(table["tau"])
        ax.set_title(table["corpus"][0])
    axes[0].set_ylabel(f"τ on {table['corpus'][0]}")
    return figure


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "_FIGURES", {})
    monkeypatch.setattr(
        catalog, "figures", lambda: dict.fromkeys(["fig1", "fig2"], catalog.draws("toy")(toy))
    )
    (tmp_path / "fig1.csv").write_text(to_csv(pd.DataFrame({"corpus": LONG, "tau": [0.1, 0.2]})))
    yield tmp_path
    plt.close("all")


def test_a_fresh_clone_redraws_every_committed_figure(klearn, offline, tmp_path):
    klearn("figures", PROJECT, "--out", "drawn")
    drawn, committed = (
        {p.name for p in each.glob("*.pdf")} for each in (tmp_path / "drawn", PROJECT / "figures")
    )
    assert drawn == committed >= {f"fig{number}.pdf" for number in range(1, 9)}
    assert not list((tmp_path / "KLEARN_CACHE").iterdir())


def test_an_interval_is_three_numbers_in_a_csv_and_one_cell_in_latex(tmp_path):
    table = pd.DataFrame({"data": ["a", "b"], "gain": [Estimate(-0.12345, -0.2, 0.1), np.nan]})
    Artifacts(tmp_path).table("gains", table, "Gains.", "toy")
    assert (tmp_path / "gains.csv").read_text() == "data,gain,gain_low,gain_high\na,-0.12345,-0.2,0.1\nb,,,\n"
    assert "a & -0.123 {[}-0.200, 0.100]" in (tmp_path / "gains.tex").read_text()


def test_the_width_font_and_format_take_effect(run):
    [picture] = catalog.redraw(run, run / "out", width=5, format="png")
    assert plt.imread(picture).shape[1] == 5 * 200
    [pdf] = catalog.redraw(run, run / "out", font="DejaVu Sans Mono")
    assert b"DejaVuSansMono" in pdf.read_bytes() and b"STIX" not in pdf.read_bytes()
    first, second = (catalog.redraw(run, run / "out", format="svg")[0].read_bytes() for _ in range(2))
    assert first == second


def test_a_narrow_figure_stacks_its_panels_and_says_what_it_cuts_off(run, monkeypatch):
    with plots.paper_style(width=3.2):
        assert catalog.draw("fig1", run).axes[0].get_gridspec().get_geometry() == (2, 2)
    monkeypatch.setattr(catalog, "wrap_labels", lambda figure: None)
    with pytest.warns(KLearnWarning, match="fig1 is cut off"):
        catalog.redraw(run, run / "out", width=3.2)


@plots.paper_style()
def test_a_long_corpus_name_is_shown_whole(run):
    figure = catalog.draw("fig1", run)
    figure.draw_without_rendering()
    texts = [*(ax.title for ax in figure.axes), figure.axes[0].yaxis.label]
    boxes = [text.get_window_extent() for text in texts]
    assert [figure.bbox.count_contains(box.corners()) for box in boxes] == [4] * 5
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5
    assert texts[0].get_text().replace("\n", "") == LONG


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["fig9"]}, "no figure fig9. It has fig1"),
        ({"font": "Times Old Roman"}, "No font 'Times Old Roman'.*DejaVu"),
        ({"width": 240}, "in inches"),
        ({"width": float("nan")}, "in inches"),
    ],
)
def test_a_bad_request_is_named(run, options, message):
    with pytest.raises(KLearnError, match=message):
        catalog.redraw(run, run / "out", **options)


def test_tables_that_do_not_suffice_are_named_and_the_rest_drawn(run):
    (run / "fig2.csv").write_text("other\n1\n")
    with pytest.raises(KLearnError, match=r"tables of fig2 .* release 1\.0"):
        catalog.redraw(run, run / "out")
    assert (run / "out/fig1.pdf").exists()
    with pytest.raises(KLearnError, match="holds no figure's table"):
        catalog.redraw(run / "out", run / "out")


@plots.paper_style()
def test_labels_in_a_crowd_cover_neither_each_other_nor_a_disc():
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(15, 2)) ** 3).rename("domain {}".format)
    figure, [ax] = plots.panels(1, 3.3)
    ax.scatter(*points.to_numpy().T, 22)
    ax.margins(0.1)
    ax.set_aspect("equal", adjustable="datalim")
    plots.framed(ax)
    plots.label_points(ax, points)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 15
    assert not any(box.count_contains(ax.transData.transform(points)) for box in boxes)


@pytest.mark.parametrize("name", [f"fig{number}" for number in range(1, 9)])
def test_a_papers_figure_obeys_the_callers_style_and_leaves_it_alone(name):
    table = pd.read_csv(PROJECT / "figures" / f"{name}.csv")
    if "excess" in table:  # densities are slow to draw, and one panel will do
        table = table[table["panel"] == table["panel"][0]]
    with plt.rc_context({"font.family": "DejaVu Sans Mono"}):
        before = dict(plt.rcParams)
        figure = getattr(klearn_utils.plots, name)(table)
        assert dict(plt.rcParams) == before
    assert {text.get_fontfamily()[0] for text in figure.findobj(plt.Text) if text.get_text()} == {
        "DejaVu Sans Mono"
    }
    plt.close(figure)


def test_a_style_file_goes_over_ours_and_a_bad_one_is_named(run):
    style = run / "mine.mplstyle"
    style.write_text("axes.prop_cycle: cycler(color=['123456'])")
    [drawn] = catalog.redraw(run, run / "out", format="svg", style=style)
    assert "#123456" in drawn.read_text()
    style.write_text("font.sise: 9")
    with pytest.raises(KLearnError, match=r"not a matplotlib style.*font\.sise"):
        catalog.redraw(run, run / "out", style=style)

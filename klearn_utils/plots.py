"""Each of the papers' figures, as a function from its saved table to a matplotlib `Figure`.

A figure takes its fonts, sizes and colours from the style in force. `paper_style` is ours:

    with plots.paper_style():
        figure = plots.fig4(pd.read_csv("figures/fig4.csv"))
"""

from klearn_utils.reproduction.figures.gain import planted, weights_erased
from klearn_utils.reproduction.figures.history import one_reader
from klearn_utils.reproduction.figures.idf import fig8
from klearn_utils.reproduction.figures.importance import importance_references, summarizability
from klearn_utils.reproduction.figures.parts import paper_style
from klearn_utils.reproduction.figures.priors import densities, fig3, fig4
from klearn_utils.reproduction.figures.table1 import table1_intervals
from klearn_utils.reproduction.figures.toys import fig1, importance_toy, recovery
from klearn_utils.reproduction.figures.transfer import transfer
from klearn_utils.reproduction.figures.triangle import fig2

fig5 = fig6 = fig7 = densities

__all__ = [
    "fig1",
    "fig2",
    "fig3",
    "fig4",
    "fig5",
    "fig6",
    "fig7",
    "fig8",
    "importance_references",
    "importance_toy",
    "one_reader",
    "paper_style",
    "planted",
    "recovery",
    "summarizability",
    "table1_intervals",
    "transfer",
    "weights_erased",
]

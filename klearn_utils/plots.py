"""Each of the papers' figures, as a function from its saved table to a matplotlib `Figure`."""

from klearn_utils.reproduction.figures.priors import densities as fig5

fig6 = fig7 = fig5

__all__ = [
    *("fig1", "fig2", "fig3", "fig4", "fig5", "fig6", "fig7", "fig8", "table1_intervals"),
    *("importance_references", "importance_toy", "recovery", "summarizability"),
]

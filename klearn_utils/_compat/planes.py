"""Release 1.0's densities on a grid. Today's figures smooth a table of words instead."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from klearn_utils.core.model.prior import Prior

GRID = 36


def describe_corners(plane: pd.DataFrame) -> str:
    """The first-listed words near each corner of the plane, for a figure's key."""
    readable = plane[plane["word"].astype(str).str.len() > 2]

    def near(x: int, y: int) -> str:
        reach = x * readable["x"] + y * readable["y"]
        return ", ".join(readable.loc[reach >= reach.quantile(0.96), "word"].head(3))

    return (
        f"Words at a panel's top left: {near(-1, 1)}; top right: {near(1, 1)};\n"
        f"bottom left: {near(-1, -1)}; bottom right: {near(1, -1)}."
    )


def densities(priors: Mapping[str, Prior], plane: pd.DataFrame, bandwidth: float = 0.3) -> pd.DataFrame:
    """On a grid, each K's kernel density less that of a uniform K over the same words.

    Without the subtraction, every nearly flat prior would show only where the vocabulary lies.
    """
    axes = [np.linspace(plane[name].min() - bandwidth, plane[name].max() + bandwidth, GRID) for name in "xy"]
    grid = pd.MultiIndex.from_product(axes, names=["x", "y"])
    kernel = np.exp(-cdist(grid.to_frame(), plane[["x", "y"]], "sqeuclidean") / (2 * bandwidth**2))
    weights = pd.DataFrame({name: prior.probabilities(plane.index) for name, prior in priors.items()})
    excess = weights / weights.sum() - 1 / len(plane)
    return pd.DataFrame(kernel @ excess.to_numpy() / (2 * np.pi * bandwidth**2), grid, list(priors))

"""Rebuild the priors that ship in the package: `make priors`."""

from dataclasses import replace

from klearn_utils import Corpus, Prior, fit, load_corpus
from klearn_utils.data.corpus import pool
from klearn_utils.model.loading import SHIPPED

# None has a non-commercial licence. Newsroom is left out: its full data set has terms of its own, and
# leaving it out keeps one news corpus on which these priors can be tested.
LICENCES = {"realsumm": "CC BY 4.0", "summeval": "MIT", "blanc": "MIT", "summeval_op": "MIT"}
RECIPES = {"news": ("realsumm", "summeval", "blanc"), "general": tuple(LICENCES)}
MOST_TOPICS = 100  # of a corpus, so that the largest does not decide the weights


def build(names: tuple[str, ...]) -> Prior:
    corpora: list[Corpus] = []
    for corpus in map(load_corpus, names):
        corpora.append(corpus.select(range(0, len(corpus), -(-len(corpus) // MOST_TOPICS))))
    prior = fit(pool(corpora), "hpl_plus", frequencies="wikipedia")
    sources = [
        {
            "corpus": corpus.name,
            "topics": len(corpus),
            "licence": LICENCES[corpus.name],
            "sha256": corpus.sha256(),
        }
        for corpus in corpora
    ]
    rounded = prior.weights.map(lambda weight: float(f"{weight:.4g}"))  # halves the file
    return replace(prior, weights=rounded, training={**prior.training, "sources": sources})


if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        built = build(recipe)
        built.save(SHIPPED / f"{name}.json.gz")
        print(name, built)

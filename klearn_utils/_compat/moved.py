"""Where the names of release 1.0 are now."""

# A module of 1.0, and the modules that hold its names; the first that has a name wins.
MOVED = {
    "errors": "_support.errors",
    "parallel": "_support.parallel",
    "storage": "_support.storage _compat.adapters",
    "tables": "_support.tables",
    "templating": "_support.templating",
    "counts": "text.counts",
    "embeddings": "text.embeddings text.encoders",
    "sentences": "text.sentences",
    "units": "text.units text.splitting text.spelling _compat.adapters",
    "folds": "data.folds evaluation.overlap",
    "data.records": "data.headers",
    "frequencies": "model.frequencies",
    "importance": "model.importance",
    "prior": "model.prior model.loading",
    "scoring": "model.scoring",
    "terms": "model.terms",
    "baselines": "methods.baselines",
    "methods": "methods.registry _compat.adapters",
    "streaming": "methods.apply",
    "evaluation": "evaluation.cross_validation evaluation.results _compat.adapters",
    "explanation": "evaluation.explanation",
    "statistics": "evaluation.statistics",
    "extraction": "extraction.summarizers",
    "genetic": "extraction.genetic",
    "metrics": "extraction.metrics",
    "conventions": "reproduction.conventions",
    "cli": "cli.options cli.batch cli.evaluating cli.learning cli.scoring",
    "reproduction.claims": "_compat.claims",
    "reproduction.drawings": "_compat.drawings",
    "reproduction.execution": "reproduction.running.execution",
    "reproduction.geometry": "_compat.planes evaluation.comparison",
    "reproduction.plots": "reproduction.figures.plots",
    "reproduction.report": "reproduction.running.report",
    "reproduction.runner": "reproduction.running.runner",
    "reproduction.study": "_compat.study reproduction.display",
    "reproduction.suites": "_compat.adapters",
}

# Today's modules whose classes have lost a member, and the function of members.py that gives it back.
RESTORED = {
    "text.counts": "counts",
    "model.prior": "prior",
    "model.scorer": "scorer",
    "reproduction.suites": "suite",
}

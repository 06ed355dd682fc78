"""HTML from the templates in resources/. Every value is escaped unless a template says otherwise."""

from typing import Any

import jinja2

from klearn_utils._support.storage import RESOURCES

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(RESOURCES / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(**values)

"""The templates of the diagram, the page and the report. Whatever they are given stays text."""

import functools
from pathlib import Path

import jinja2

from realmcheck.views.summary import bound_text

ASSETS = Path(__file__).parent / "assets"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"bound": bound_text, "grouped": "{:,}".format}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)

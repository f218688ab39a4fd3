"""Measures how soon the explorer's page answers a step."""

import http.client
import json
import random
import statistics
import threading
import time
import urllib.parse
from pathlib import Path

from realmcheck import paths
from realmcheck.cli.bench.checks import checks_for
from realmcheck.design.catalogue import every_shipped, shipped_models
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided

STEPS = 200

_LONGEST_WALK = 40
# There are most steps at a firmware's sizes.
_LOG = paths.PROJECT / "traces/regressions/tf-rmm/rel0-stale-block-after-rtt-fold.jsonl"
_LIMIT_MS = 100


def measure_steps(progress: Progress, steps: int = STEPS) -> dict[str, float]:
    """For each model, in milliseconds, and the worst of them against the limit of 100."""
    figures = {}
    starts: dict[str, str | Path] = {n: n for n in (*shipped_models(), *checks_for("explore"))}
    for name, start in (starts | {"a-log": _LOG}).items():
        progress(f"exploring {name}")
        times = step_milliseconds(start, steps)
        figures[f"step_median_ms_{name}"] = round(statistics.median(times), 1)
        figures[f"step_p95_ms_{name}"] = round(statistics.quantiles(times, n=20)[-1], 1)
    worst = max(figure for key, figure in figures.items() if "p95" in key)
    return figures | {
        "step_p95_ms": worst,
        "step_limit_ms": _LIMIT_MS,
        "step_p95_to_100_ms": round(worst / _LIMIT_MS, 2),
    }


def step_milliseconds(start: str | Path, steps: int) -> list[float]:
    """From the request to the whole new page, over loopback, with no pause and no warming up.

    The walk is seeded. It picks a command that has an effect, and then one of its steps.
    """
    # No other command should wait for jinja2 to load.
    from realmcheck.explore import files
    from realmcheck.explore.moves import by_actor
    from realmcheck.explore.scope import scope_named
    from realmcheck.explore.session import Session
    from realmcheck.explore.web.page import Page
    from realmcheck.explore.web.server import listening

    dice, times = random.Random(0), list[float]()
    with Session() as session:
        if isinstance(start, Path):
            files.load(session, start, every_shipped())
        else:
            session.open(scope_named(start))
        first = session.here
        with listening(Page(session, None, shows_catalogue=False), 0) as (url, server):
            address = urllib.parse.urlsplit(url)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            while len(times) < steps:
                groups = [
                    g for own in by_actor(session.moves()).values() for g in own if g.effective
                ]
                if not groups or session.here.place >= first.place + _LONGEST_WALK:
                    session.go(first)
                    continue
                origin, move = session.here, dice.choice(dice.choice(groups).effective)
                request = {"verb": "step", "argument": str(move.number), "at": str(origin.number)}
                started = time.perf_counter()
                connection = http.client.HTTPConnection(address.netloc)
                connection.request(
                    "POST",
                    f"/do?{address.query}",
                    json.dumps(request),
                    {"Content-Type": "application/json"},
                )
                page = connection.getresponse().read()
                times.append(1000 * (time.perf_counter() - started))
                connection.close()
                if session.here.parent is not origin or b'id="moves"' not in page:
                    raise Undecided(f"a step of {start} failed: {page[:200]!r}")
            server.shutdown()
    return times

"""What `generate` and `replay` do for one target, from building it to the results."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from realmcheck.conformance import monitor_suite, rmm_suite, suites
from realmcheck.conformance.builds import executable_of
from realmcheck.conformance.judge import judge_for
from realmcheck.conformance.replay import Replayer
from realmcheck.conformance.target import DEFAULT_TIMEOUT, Target
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided, not_among
from realmcheck.formats import itf
from realmcheck.formats.log import Header
from realmcheck.formats.results import Result


def replay(
    name: str,
    files: Sequence[Path],
    out: Path,
    progress: Progress,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[Result]:
    """With no files, every generated suite that the target can take."""
    try:
        with (
            Target(name, executable_of(name), timeout) as target,
            judge_for(target.header) as judge,
        ):
            replayer = Replayer(target, judge, out)
            models = _models_taken(name, target.header)
            if files:
                return [replayer.replay_file(file, progress) for file in files]
            return [replayer.replay_suite(model, progress) for model in models]
    except Undecided as error:
        return [Result(name=name, verdict="undecided", reason=str(error))]


def generate(name: str, model: str | None, out: Path, progress: Progress) -> list[Result]:
    if model and model not in suites.MODELS:
        raise BadInput(not_among("model with a suite", model, suites.MODELS))
    with Target(name, executable_of(name)) as target:
        header = target.header
    taken = _models_taken(name, header)
    if model and model not in taken:
        raise BadInput(f"the target {name} does not take the calls of {model}")
    return [_saved(m, header, out / "traces" / m, progress) for m in ([model] if model else taken)]


def _models_taken(name: str, header: Header) -> list[str]:
    if models := suites.models_for(header):
        return models
    raise BadInput(f"the header of {name} has neither `rmi` nor `el3_call` among its `events`")


def _saved(model: str, header: Header, folder: Path, progress: Progress) -> Result:
    started = time.monotonic()
    files = suites.suite(model, header, progress)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(f"{model}-[0-9]*{itf.SUFFIX}"):
        earlier.unlink()
    labels = [
        label for file in files for label in itf.read_trace(Path(shutil.copy(file, folder))).labels
    ]
    result = Result(name=model, model=model, verdict="holds", traces=len(files), trace=folder)
    if model == monitor_suite.MODEL:
        result.calls = sum(label["action"] == "EL3_CALL" for label in labels)
    else:
        hit = {name for label in labels for name in rmm_suite.coverage_in(label)}
        result.count_coverage(suites.conditions_of(model, header), hit)
    result.seconds = round(time.monotonic() - started, 2)
    return result

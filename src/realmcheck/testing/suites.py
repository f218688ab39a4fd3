"""The generated suites: which a target can take, their traces, and the stimuli of any trace."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from realmcheck import paths
from realmcheck.design.catalogue import Model, every_shipped, shipped_models
from realmcheck.design.dialect import Dialect
from realmcheck.design.plugin import code_digest, design_of
from realmcheck.design.suite import BadStep, Suite
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import java
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf
from realmcheck.formats.log import Event, Header
from realmcheck.targets.image.limits import FORGED_ABORTS, UNSEEN
from realmcheck.testing.walks import walking_suite


def suites_of(model: Model) -> Sequence[Suite]:
    if make := design_of(model).suites:
        return make(model)
    return [walking_suite(model)] if model.manifest.judge else []


def shipped_suites() -> dict[str, Suite]:
    return {suite.name: suite for model in shipped_models().values() for suite in suites_of(model)}


class Suites:
    """Those that apply to the firmware of one dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self.header, self._model = dialect.header, dialect.model
        self._allowed = sorted(dialect.allowed)
        self._unseen = UNSEEN if self.header.runs_image else ()
        # A design that adds to plain CCA must also pass all that plain CCA must.
        is_plain = design_of(self._model).judges is not None
        plain = [model for model in shipped_models().values() if not model.manifest.judge]
        self.taken: dict[str, Suite] = {}
        for model in [*self._model.lineage, *plain] if is_plain else [self._model]:
            for suite in suites_of(model):
                if suite.takes(self.header):
                    self.taken.setdefault(suite.name, suite)

    def untested(self, names: Iterable[str]) -> list[str]:
        """Says what these suites leave out on a target with this header, if anything."""
        hooks = dict.fromkeys(hook for name in names for hook in self.taken[name].hooks)
        excused = self.header.offered | set(self._unseen)
        missing = ", ".join(hook for hook in hooks if hook not in excused)
        return [f"not tested: all that needs {missing}, which the header lacks"] if missing else []

    def not_offered(self, name: str) -> list[str]:
        """What a suite's verdict is not about, since the target may do without it."""
        suite = self.taken[name]
        optional = [*suite.extras, *(hook for hook in suite.hooks if hook in self._unseen)]
        optional += [FORGED_ABORTS] * (self.header.runs_image and suite.restaged is not None)
        return [each for each in optional if each not in self.header.offered]

    def traces_of(self, name: str, progress: Progress) -> dict[Path, itf.Trace | None]:
        """The suite's files, each with its trace if that has just been generated."""
        suite = self.taken[name]
        fresh: dict[str, itf.Trace] = {}

        def generate_into(folder: Path) -> None:
            for trace in suite.generate(self.header, progress):
                fresh[itf.write_untyped(trace, folder).name] = trace

        key = _key(suite.model, self.header if suite.sized_by_header else None)
        files = sorted(paths.cached(f"suites/{name}-{key}", generate_into).iterdir())
        return {file: fresh.get(file.name) for file in files}

    def files(self, name: str, progress: Progress = lambda _: None) -> list[Path]:
        return list(self.traces_of(name, progress))

    def key_of_stimuli(self, name: str) -> str:
        return _key(self.taken[name].model, self.header)

    def verdicts_file(self, name: str) -> Path:
        key = paths.digest([], _key(self._model, self.header), *self._allowed)
        return paths.home() / "verdicts" / f"{name}-{key}.json"

    def fittings_file(self, name: str) -> Path:
        return paths.home() / "verdicts" / f"{name}-{self.key_of_stimuli(name)}-fitted.json"

    def stimuli_of(self, file: Path) -> list[Event]:
        return self.lowered(file)[1]

    def lowered(self, file: Path, trace: itf.Trace | None = None) -> tuple[Suite, list[Event]]:
        """The stimuli of a trace, and the suite that knows its model."""
        trace = trace or itf.read_trace(file)
        if trace.model == itf.FOREIGN:
            cure = (
                "`explore MODEL --load` finds its steps, and `save` writes a trace that names them"
            )
            raise BadFile(file, 1, f"this trace names no model and no steps; {cure}")
        if trace.may_be_unreachable:
            raise Undecided(
                "a counterexample to induction starts in a state that may be unreachable, so it "
                "cannot be replayed; `explore --load` opens it, and `attack` starts from reset"
            )
        suite = self.suite_for(trace.model)
        try:
            return suite, list(suite.stimuli(trace, self.header))
        except BadStep.CAUSES as error:
            raise _misfit(file, 1, suite, error) from error
        except BadStep as error:
            raise _misfit(file, itf.line_of_state(file, error.state), suite, error.cause) from error

    def suite_for(self, name: str) -> Suite:
        names = [name]
        for model in (m for m in (*self._model.lineage, *every_shipped()) if m.name == name):
            names += [design_of(each).replays_as or each.name for each in model.lineage]
        names += [self._model.name] * any(each.name == name for each in self._model.lineage)
        if found := next((self.taken[each] for each in names if each in self.taken), None):
            return found
        if found := next((each for each in self.taken.values() if name in each.adopts), None):
            return found
        if known := next((each for each in names if each in shipped_suites()), None):
            raise Undecided(f"the target does not take the calls of {known}")
        raise Undecided(
            f"a trace of {name} cannot be replayed; one of {', '.join(shipped_suites())} can, "
            "or one of a design whose folder is named too"
        )


def _key(model: Model, header: Header | None) -> str:
    """Changes with any file of the project or of the user's model, so none can be forgotten."""
    jar = java.chosen_jar()
    line = header.json_line() if header else ""
    return paths.digest([jar] if jar else [], paths.edition(), model.name, code_digest(model), line)


def _misfit(file: Path, line: int | None, suite: Suite, error: Exception) -> BadFile:
    cause = f"{error} is unknown or missing" if isinstance(error, KeyError) else str(error)
    return BadFile(file, line, f"this does not fit the model {suite.name}: {cause}")

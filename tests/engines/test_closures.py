"""The hunt's evaluator against TLC's. A step that only TLC has would be a flaw never hunted."""

import os
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from realmcheck.design.catalogue import shipped_models
from realmcheck.engines.tla import hunter, java, tlc
from realmcheck.engines.tla.instance import ROOT
from realmcheck.formats.values import compact


@pytest.fixture(scope="module")
def census(tmp_path_factory):
    folder = tmp_path_factory.mktemp("census")
    jars = os.pathsep.join(map(str, [*java.bridge().glob("*.jar"), java.tlc_jar()]))
    source = Path(__file__).parents[1] / "data/Census.java"
    subprocess.run(["javac", "-Xlint:all,-path", "-cp", jars, "-d", folder, source], check=True)

    def count(row, instance):
        brief = asdict(hunter.Brief(row.invariants, [], False, [], [], 1, 0))
        brief |= {"init": row.model.manifest.init, "next": row.model.manifest.next}
        brief["grounds"] = [{name: f"ValueOf{name}" for name in instance.constants} | instance.bind]
        with instance.written() as scratch:
            (scratch / "brief").write_text(compact(brief))
            command = java.command(
                "Census",
                scratch=scratch,
                library=instance.library.folders,
                options=java.QUICK_START,
            )
            command[-2] += f"{os.pathsep}{folder}"
            done = subprocess.run([*command, ROOT, "brief"], cwd=scratch, capture_output=True)
        assert done.returncode == 0, done.stderr
        return tuple(map(int, done.stdout.split()[-2:]))

    return count


@pytest.mark.parametrize("name", shipped_models())
def test_the_closures_reach_as_many_states_as_tlc_and_find_them_as_sound(name, census):
    rows = (row for row in shipped_models()[name].rows if row.check.expected == "holds")
    large = (row for row in rows if (row.check.distinct_states or 0) >= 200 and not row.temporal)
    row = min(large, key=lambda row: row.check.distinct_states)
    instance = row.instance()
    unmerged = [line for line in instance.directives if not line.startswith("VIEW")]
    instance = replace(instance, directives=unmerged)
    search = tlc.search(instance, workers=1, brief=True, evidence=[], progress=print)
    assert census(row, instance) == (search.distinct_states, 0)

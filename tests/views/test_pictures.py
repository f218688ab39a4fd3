"""A narrator or painter that no longer fits its model falls back to plain values, in silence."""

from realmcheck.design.catalogue import model_named
from realmcheck.formats.itf import read_trace
from realmcheck.formats.results import Result
from realmcheck.paths import STORED_ATTACKS
from realmcheck.views import diagram, scenes
from realmcheck.views.report import write_report
from realmcheck.views.telling import Teller


def test_every_stored_attack_is_drawn_in_its_model_s_own_terms(monkeypatch, tmp_path):
    monkeypatch.setattr(scenes.Stage, "_by", lambda stage, work: work(stage._painters[0]))
    monkeypatch.setattr(Teller, "_told", lambda teller, tell: tell(teller._narrator))
    results = [
        Result(
            name=trace.name,
            model=trace.model,
            verdict="violated",
            counterexample=trace,
            manifest=model_named(trace.model).file,
        )
        for trace in map(read_trace, STORED_ATTACKS.iterdir())
    ]
    html = write_report(results, "every attack", tmp_path).read_text()
    assert html.count('<svg xmlns="') == len(results) > 100
    assert ">Variables<" not in html


def test_a_diagram_s_text_is_wrapped_without_loss():
    text = f"The Host calls {'RTT_UNMAP_UNPROTECTED' * 4} and a good many short words follow it"
    lines = diagram._wrapped(text, 400)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert len(lines) > 2 and max(map(diagram._width, lines)) <= 400

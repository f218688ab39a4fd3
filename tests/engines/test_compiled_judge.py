"""Logs are judged by closures. TLC's evaluator must rule alike."""

import random

from realmcheck.design.dice import Dice
from realmcheck.designs.rmm.fuzzing.examples import random_moves
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.modules import Library
from realmcheck.formats.values import comparable, map_of, pairs, set_of
from realmcheck.judging.explanations import Explanations
from realmcheck.judging.pairing import Pairing
from realmcheck.paths import MODELS

TOLD = ("refused", "why", "failed", "outranked", "omitted", "open", "needs", "token")


def spoilt(event, dice):
    """An answer or a read with one bit wrong."""
    if event.value is not None:
        return event.model_copy(update={"value": event.value ^ 1 << dice.randrange(64)})
    at = dice.randrange(len(event.x))
    return event.model_copy(
        update={"x": tuple(w ^ (n == at) << dice.randrange(9) for n, w in enumerate(event.x))}
    )


def test_both_evaluators_rule_alike_on_random_logs_and_on_wrong_answers(reference):
    dialect, dice = reference.dialect(), random.Random(1)
    with random_moves(dialect.model, reference.header) as moves:
        examples = [moves.example(1, Dice(dice.randrange), 25) for _ in range(6)]
    with (
        stepper.started(dialect.instance()) as plain,
        stepper.started(dialect.instance(), compiled=True) as compiled,
    ):
        judges = [Explanations(each, 10**6) for each in (plain, compiled)]
        read, refusals, names = dialect.reader("log", plain), 0, set()

        def ruled(follow, exchange):
            [question] = read(exchange)
            theirs, ours = (follow(judge, question) for judge in judges)
            assert len(theirs["next"]) == len(ours["next"])
            assert [comparable(theirs[k]) for k in TOLD] == [comparable(ours[k]) for k in TOLD]
            return ours

        for stimuli in examples:
            for judge in judges:
                judge.restart()
            numbered = enumerate(reference.run(stimuli).events)
            for exchange in Pairing("log", reference.header).exchanges(numbered):
                line, last = exchange.last
                if (
                    (exchange.answer or last.event == "read")
                    and not last.fault
                    and dice.random() < 0.2
                ):
                    part = "answer" if exchange.answer else "stimulus"
                    setattr(exchange, part, (line, spoilt(last, dice)))
                    refusals += bool(ruled(Explanations.follow, exchange)["refused"])
                    setattr(exchange, part, (line, last))
                    assert not ruled(Explanations.follow_again, exchange)["refused"]
                else:
                    assert not ruled(Explanations.follow, exchange)["refused"]
                names.add(exchange.name)
    assert refusals > 100 and len(names) > 35


def test_a_large_map_behaves_as_a_small_one():
    dice, expected = random.Random(1), {}
    with stepper.started(
        Instance("Sparse", Library((MODELS / "support",)), {}), compiled=True
    ) as model:
        held = stepper.held(model.hold("Empty"))
        for step in range(120):
            start = dice.randrange(12_000)
            keys = {start + dice.randrange(400) for _ in range(dice.choice([1, 3, 600]))}
            if step % 3 == 2 or step > 100:
                keys |= set(range(start, start + 300))
                held = stepper.held(model.hold("DropAll", held, set_of(keys)))
                expected = {key: expected[key] for key in expected.keys() - keys}
            else:
                held = stepper.held(model.hold("Put", held, min(keys), step))
                held = stepper.held(model.hold("PutAll", held, set_of(keys), step))
                expected |= dict.fromkeys(keys, step)
            assert model.evaluate("Get", held, start, -1) == expected.get(start, -1)
        assert len(expected) > 2000
        assert dict(pairs(model.evaluate("DropAll", held, set_of([])))) == expected
        assert stepper.held(model.hold("DropAll", map_of(expected), set_of([]))) == held

"""How examples are derived from those that were kept, on a toy with no firmware."""

import random

from realmcheck.testing.fuzz.corpus import Corpus
from realmcheck.testing.fuzz.tapes import Section, Tape, TapedDice

MOVES = list("abcdefghij")


def played(dice: TapedDice) -> list[tuple[str, int]]:
    return [(dice.next_move(MOVES, MOVES), dice.below(30)) for _ in range(6)]


def test_a_move_keeps_its_draws_whatever_the_one_before_has_drawn() -> None:
    tape = Tape(1, moves=[Section("c", [7, 8, 9]), Section("d", [5]), Section("foreign", [4])])
    assert played(TapedDice(tape, lambda _: 0))[:4] == [("c", 7), ("d", 5), ("a", 4), ("a", 0)]


def test_derived_examples_dwell_on_the_move_that_runs_rare_arcs() -> None:
    """Only `g` has an arc for each of its draws."""
    corpus, chance = Corpus(1), random.Random(1)
    for number in range(60):
        dice = TapedDice(Tape(number), chance.randrange)
        arcs = {100 + draw if move == "g" else MOVES.index(move) for move, draw in played(dice)}
        corpus.add(dice.tape, arcs)
    assert 0 < corpus.kept < 60
    moves = [move for _ in range(50) for move, _ in played(corpus.derive())]
    assert moves.count("g") > 2 * len(moves) / len(MOVES)


def test_an_example_without_moves_is_changed_from_some_draw_on() -> None:
    corpus, draws = Corpus(1), list(range(40))
    corpus.add(Tape(3, Section(draws=draws)), [0])
    derived = [corpus.derive() for _ in range(10)]
    repeated = [sum(dice.below(64) == draw for draw in draws) for dice in derived]
    assert min(repeated) < 40 and max(repeated) > 20
    assert {dice.tape.number for dice in derived} == {3}

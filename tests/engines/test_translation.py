"""The translator for Z3 against TLC's evaluator. Z3 gets each state as quantified facts."""

import random
from dataclasses import replace

import pytest

from realmcheck.checking import selection
from realmcheck.engines.smt import solver
from realmcheck.engines.smt.obligations import Obligation
from realmcheck.engines.smt.prover import Prover, parts_of
from realmcheck.engines.smt.smtlib import Writer
from realmcheck.engines.smt.symbolic import scope
from realmcheck.engines.smt.symbolic.terms import (
    Symbol,
    all_of,
    and_,
    eq,
    forall,
    implies,
    not_,
    noted,
    variable,
)
from realmcheck.engines.smt.translation.annotations import Annotations
from realmcheck.engines.smt.translation.theory import Abstraction, Source, Theory
from realmcheck.engines.smt.translation.tree import Tree
from realmcheck.engines.smt.translation.unknowns import Known
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.modules import Library
from realmcheck.formats.values import as_tla, map_of, set_of

EFFORT = solver.Effort(5_000_000, {"smt.arith.solver": 2})

MODULE = r"""---- MODULE Sample ----
EXTENDS FiniteSets, Sparse, Toolkit
VARIABLES
    \* @type: Int;
    n,
    \* @type: Set(Int);
    s,
    \* @type: Int -> Int;
    f,
    \* @type: Seq(Int);
    q,
    \* @type: Int -> { a: Int, b: Set(Int) };
    r
Init == n = 0 /\ s = {} /\ f = Empty /\ q = <<>> /\ r = Empty
Next == UNCHANGED <<n, s, f, q, r>>
Twice(Op(_), v) == Op(Op(v))
====
"""

# A capital is an expression of that kind. Between bars, it may use a new bound name, `#`.
FORMS = {
    "I": [
        *("(I + I)", "(I - I)", "(I * 2)", r"(I \div 3)", "(I % 2)", "(7 % I)", "(2 ^ (I % 3))"),
        *("(IF B THEN I ELSE I)", "(CASE B -> I [] B -> I)", "F[I]", "Q[I]", "Len(Q)", "Head(Q)"),
        *("Least(S)", "Greatest(S)", "Get(F, I, I)", "r[I].a", "Cardinality({I, I, I})"),
        *("(LET # == I IN |I|)", "Twice(LAMBDA # : |I|, I)", "[[a |-> I] EXCEPT !.a = @ + I].a"),
    ],
    "B": [
        *("(I = I)", "(I < I)", r"(I \in S)", r"(S \subseteq S)", "(S = S)", "(F = F)", "(Q = Q)"),
        *(r"(B /\ B)", r"(B \/ B)", "(B => B)", "(B <=> B)", "(~B)", r"(<<I, I>> \in S \X S)"),
        *(r"(\A # \in S : |B|)", r"(\E # \in S : |B|)", r"(F \in [S -> S])"),
        *(r"(S \in SUBSET S)", r"([a |-> I] \in [a : S])", "(S # {})"),
    ],
    "S": [
        *("{I, I}", "(I..I)", r"(S \union S)", r"(S \ S)", r"(S \intersect S)", "(DOMAIN F)"),
        *(r"{# \in S : |B|}", r"{|I| : # \in S}", r"(UNION {|S| : # \in S})", "r[I].b"),
        *("(IF B THEN S ELSE S)", "Values(F)", "Items(Q)", "When(B, I)"),
    ],
    "F": [
        *(r"TLCEval([# \in S |-> |I|])", "Put(F, I, I)", "Drop(F, I)", "(F @@ F)"),
        *("(IF B THEN F ELSE F)", "[F EXCEPT ![I] = @ + I]", "PutUnless(F, I, I, I)"),
    ],
    "Q": ["<<I, I>>", "Append(Q, I)", r"(Q \o Q)", "Tail(Q)", "SubSeq(Q, I, I)"],
}
ATOMS = {"I": ["n", "0", "1", "2"], "B": ["TRUE", "(n > 0)"], "S": ["s"], "F": ["f"], "Q": ["q"]}


def expression(dice, kind, depth, names=()):
    if depth == 0 or dice.random() < 0.15:
        return dice.choice([*ATOMS[kind], *(names * 2 if kind == "I" else ())])
    form, name = dice.choice(FORMS[kind]), f"x{dice.getrandbits(32)}"
    text, is_inside = "", False
    for before, letter, after in zip(f" {form}", form, f"{form[1:]} ", strict=False):
        is_alone = not (before.isalpha() or before == "\\" or after.isalpha())
        if letter == "|" and after != "-":
            is_inside = not is_inside
        elif letter == "#" and "|" in form:
            text += name
        elif letter in FORMS and is_alone:
            text += expression(dice, letter, depth - 1, (*names, name) if is_inside else names)
        else:
            text += letter
    return text


def some_state(dice):
    def numbers():
        return [number for number in range(-1, 4) if dice.random() < 0.6]

    return {
        "n": dice.randrange(-1, 4),
        "s": set_of(numbers()),
        "f": map_of({key: dice.randrange(3) for key in numbers()}),
        "q": [dice.randrange(3) for _ in range(dice.randrange(4))],
        "r": map_of({key: {"a": dice.randrange(3), "b": set_of(numbers())} for key in numbers()}),
    }


def pinned(state):
    return " /\\ ".join(f"{name} = {as_tla(value)}" for name, value in state.items())


def theory_of(instance, abstraction):
    with stepper.started(instance) as tlc:
        source = Source(instance, Tree(tlc.tree()), Annotations(instance.modules()))
    scope.current.begin()
    theory = Theory(source, abstraction, Known())
    return lambda name: theory.formula(name, source.use_of(name))


@pytest.fixture(scope="module")
def answer():
    with solver.started() as z3:
        yield lambda *claims: z3.check(Writer().script(claims).text, EFFORT)


def test_random_expressions_have_tlc_s_value_and_are_undefined_where_it_has_none(tmp_path, answer):
    dice = random.Random(1)
    (tmp_path / "Sample.tla").write_text(MODULE)
    cases = [(expression(dice, dice.choice("IBSFQ"), 3), some_state(dice)) for _ in range(400)]
    texts = {f"E{n}": text for n, (text, _) in enumerate(cases)}
    directives = ["INIT Init", "NEXT Next"]
    instance = Instance(
        "Sample", Library((tmp_path,)), {}, directives=directives, definitions=texts
    )
    claims, defined = {}, set()
    with stepper.started(instance) as tlc:
        for n, (_, state) in enumerate(cases):
            claims[f"In{n}"], claims[f"Is{n}"] = pinned(state), f"E{n} = E{n}"
            try:
                claims[f"Is{n}"] = f"E{n} = {as_tla(tlc.value_at(tlc.adopt(state, ()), f'E{n}'))}"
                defined.add(n)
            except stepper.EvaluationError:
                pass
    formula = theory_of(replace(instance, definitions=texts | claims), Abstraction())
    decided = 0
    for n, case in enumerate(cases):
        state, same = formula(f"In{n}").claim, formula(f"Is{n}")
        if n not in defined:
            assert answer(state, not_(same.needs)) != "unsat", case
        else:
            assert answer(state, same.needs, not_(same.claim)) != "sat", case
            assert answer(state, same.claim) != "unsat", case
            decided += answer(state, not_(same.claim)) == answer(state, not_(same.needs)) == "unsat"
    assert 40 < len(cases) - len(defined) < 200 and decided > 0.9 * len(defined)


def test_a_variable_that_ends_its_module_has_its_type(tmp_path):
    (module := tmp_path / "Last.tla").write_text("VARIABLE\n  \\* @type: Int;\n  n\n====\n")
    assert Annotations([module]).type_of("n").kind == "Int"


def test_a_goal_s_parts_say_what_it_says_and_have_a_shared_claim_once():
    a, b, c, shared = (Symbol(name, (), "Bool")() for name in "abcd")
    n = variable(0, "Int")
    some, other = (Symbol(name, ("Int",), "Bool")(n) for name in "pq")
    twice = and_(implies(a, and_(b, shared)), implies(c, shared))
    with solver.started() as z3:
        for goal in twice, implies(a, forall([n], noted(and_(some, implies(b, other)), "M:1"))):
            parts = list(parts_of(goal))
            script = Writer().script([not_(eq(goal, all_of(parts)))])
            assert len(parts) == 2 and z3.check(script.text, EFFORT) == "unsat"


def whole(blank, given):
    """A label leaves out the fields that are blank."""
    if not isinstance(blank, dict) or any(key.startswith("#") for key in blank):
        return given
    return {key: whole(part, given[key]) if key in given else part for key, part in blank.items()}


def test_each_call_of_rmm_has_tlc_s_outcome_with_the_tables_that_the_proof_reads():
    settings = {"From": "two-secrets,asking,sharing,waking,built,bare", "Spares": "2"}
    settings |= {"Granules": "9", "Measuring": "false"}
    row = selection.model_or_row("rmm-proof").with_changes(settings, [])
    dense = "[t \\in DOMAIN m.tables |-> TLCEval([i \\in Indexes |-> EntryOf(m.tables[t], i)])]"
    helpers = {
        "Dense(m)": f"[m EXCEPT !.tables = TLCEval({dense})]",
        "After(m, call)": "[Outcome(m, call) EXCEPT !.next = Dense(@)]",
    }
    instance = replace(row.instance(symmetric=False), definitions=helpers)
    dice, samples = random.Random(1), {}
    with stepper.started(instance) as tlc:
        blank = tlc.evaluate("NoCall")
        for number, step in tlc.starts():
            for _ in range(len(step.state["script"]) + 4):
                moves = list(enumerate(tlc.moves(number)))
                for _, (_, label) in dice.sample(moves, len(moves)):
                    call = whole(blank, label["args"]) | {"name": label["action"]}
                    kind = label["action"], bool(label["failed"]["#set"])
                    samples.setdefault(kind, (step.state["machine"], call))
                index = dice.choice([index for index, (changes, _) in moves if changes])
                number, step = tlc.take(number, index)
        claims = {}
        for n, (machine, call) in enumerate(samples.values()):
            claims[f"In{n}"] = pinned({"machine": tlc.evaluate("Dense", machine)})
            outcome = as_tla(tlc.evaluate("After", machine, call))
            claims[f"Is{n}"] = f"Outcome(machine, {as_tla(call)}) = {outcome}"
    replaced = {name: each.by for name, each in row.induction.replaced.items()}
    formula = theory_of(replace(instance, definitions=claims), Abstraction(replaced=replaced))
    assert {name for name, _ in samples} == {*row.bounds["Issued"], "FIQ", "SERROR", "INSTRUCTION"}
    with solver.started() as z3:
        prover = Prover(z3)
        for n, kind in enumerate(samples):
            state, same = formula(f"In{n}").claim, formula(f"Is{n}").claim
            claim = Obligation("lemma", str(kind), same, [[state]])
            assert prover.proves(claim) or prover.left_of(claim) is None, kind
            assert n % 8 or not prover.is_absurd([state]), kind

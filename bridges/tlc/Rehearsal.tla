------------------------------ MODULE Rehearsal ------------------------------
(* A run of this model shows which classes a check loads, so that they can be *)
(* archived. It uses the usual kinds of value, and ends in a counterexample.  *)
EXTENDS Toolkit, FiniteSets, Sequences

CONSTANTS g1, g2
VARIABLES table, history

Blank == [count |-> 0, seen |-> {}]

Init == table = TLCEval([g \in {g1, g2} |-> Blank]) /\ history = <<>>

RECURSIVE Sum(_)
Sum(numbers) == IF numbers = <<>> THEN 0 ELSE Head(numbers) + Sum(Tail(numbers))

Next ==
    \E g \in DOMAIN table, pair \in (1..2) \X {"text"}, more \in SUBSET {1} :
        LET seen == UNION {table[g].seen, more} \ {n \in 1..2 : n > pair[1]}
        IN /\ table' = (g :> [table[g] EXCEPT !.count = @ + 1, !.seen = seen]) @@ table
           /\ history' = Append(history, Greatest({Cardinality(seen), Least({1, 2})}))
           /\ Announce([action |-> "STEP", args |-> Given(table[g], Blank)])

View == Canonical(<<table, history>>)
Evidence == {[total |-> Sum(history)]}
Short == \A g \in DOMAIN table : table[g] \in [count : Nat, seen : SUBSET Nat] => Sum(history) < 2
=============================================================================

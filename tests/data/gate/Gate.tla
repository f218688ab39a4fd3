--------------------------------- MODULE Gate ---------------------------------
(* A design that owes nothing to CCA: two people pay, and pass a gate.         *)
EXTENDS Integers, Sparse, Safeguards, Toolkit

VARIABLE gate

Boot == [paid |-> {}, passed |-> {}]
NoCall == [name |-> "", who |-> ""]

Outcome(m, call) ==
    IF call.name = "PAY" THEN [failed |-> {}, next |-> [m EXCEPT !.paid = @ \union {call.who}]]
    ELSE IF call.who \notin m.paid /\ On("check_ticket") THEN [failed |-> {"unpaid"}, next |-> m]
    ELSE [failed |-> {}, next |-> [m EXCEPT !.passed = @ \union {call.who}]]

Init == gate = Boot
Next ==
    \E call \in [name : {"PAY", "PASS"}, who : {"ann", "bob"}] :
        /\ gate' = Outcome(gate, call).next
        /\ Announce([action |-> call.name, args |-> [who |-> call.who], failed |-> Outcome(gate, call).failed])

NoFreeRide == gate.passed \subseteq gate.paid
=============================================================================

------------------------------ MODULE Turnstile ------------------------------
(* The smallest model with a safeguard: nobody passes without paying.         *)
EXTENDS Integers, Safeguards, Toolkit

CONSTANT
    \* @type: Int;
    Coins

VARIABLES
    \* @type: Int;
    paid,
    \* @type: Int;
    passed

Init == paid = 0 /\ passed = 0

Pay ==
    /\ paid < Coins
    /\ paid' = paid + 1 /\ UNCHANGED passed
    /\ Announce([action |-> "PAY", args |-> [coin |-> paid']])

Pass ==
    /\ passed < Coins /\ (On("check_payment") => passed < paid)
    /\ passed' = passed + 1 /\ UNCHANGED paid
    /\ Announce([action |-> "PASS", args |-> [person |-> passed']])

Next == Pay \/ Pass

NoFreeRide == passed <= paid
=============================================================================

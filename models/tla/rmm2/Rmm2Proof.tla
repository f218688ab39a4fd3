------------------------------- MODULE Rmm2Proof -------------------------------
(* `rmm2` with the history and the lemmas of RmmProof, and what the proof at every *)
(* size takes for its calls and its firmware. See docs/proofs.md.                  *)
EXTENDS MCRmm2, RmmProof, Rmm2Induction

ASSUME Len(Offer.features) = 5

IsFullSize2 == IsFullSizeAt(2)

ProofInit2 == MCInit2 /\ places = Empty

ProofView2 == Canonical(<<vars2, depth, places>>)

\* @type: $call => Set($call);
IfIsCall2(call) == When(IsCall2(call), call)

\* Z3 is given a stored command as it is given one that ends at once: alone, and by its name.
\* @type: $call => Bool;
ByStoredCommand(call) ==
    LET operation == rmm.operations[HandleOf(call)]
        isPerformed == TurnFailures(rmm, call, "continue") = {} /\ operation.stage = "begun"
    IN  /\ Separately(TurnFailures(rmm, call, "continue") = {}, BOOLEAN)
        /\ TurnFailures(rmm, call, "continue") = {} => Separately(operation.stage = "begun", BOOLEAN)
        /\ isPerformed => Separately(operation.call.name, Stateful)

\* @type: $call => Set($call);
IfIsChoice(call) == When((call.name = "OP_CONTINUE" => ByStoredCommand(call)) /\ IsChoice(machine, rmm, call), call)

\* The calls of the bounded checks are among those of the proof.
MovesAreCalls2 ==
    \A name \in Actions :
        /\ name \in EveryAction
        /\ \A move \in Offered2(name) : \A issued \in Completed2(move) : \A call \in Chosen(issued) :
              call.name = name /\ IsCall2(call) /\ IfIsChoice(call) = {call}

Demands == [due : STRING, pages : Int, block : Nat \ {0}, contiguous : BOOLEAN, delegated : BOOLEAN, cancellable : BOOLEAN]

\* Z3 takes CHOOSE for any candidate, so the firmware may ask for any memory, any number of times.
\* @type: Str => $demand;
AnyDemand(latitude) == CHOOSE demand \in {DemandOf(latitude)} \union Demands : TRUE

DemandsAreCovered == \A latitude \in {"continue", "donate", "lend"} : DemandOf(latitude) \in Demands
===============================================================================

--------------------------------- MODULE Rmm2 ---------------------------------
(* RMM 2.0, with each call as one step. Beside all that it can do in `rmm`, the Host *)
(* interleaves, abandons and repeats operations that are half done.                  *)
EXTENDS Rmm, Rmm2State, Rmm2Wishes

VARIABLE
    \* History, read only by invariants.
    \* @type: $loaded;
    loaded

vars2 == <<vars, rmm, loaded>>

Init2 == Init /\ rmm = Inactive /\ loaded = Empty

\* @type: ($call, $attempt) => Bool;
Step2(call, attempt) ==
    LET effect == attempt.effect
        outcome == attempt.outcome
        isRefused == outcome.failed # {}
        isBeyond == IsOutOfBounds(WithListAsPage(call, effect)) \/ GoesBeyond(call, effect, outcome.results)
                    \/ MapsMisalignedBlock(effect, outcome)
    IN  /\ refusalChanged' = (refusalChanged \/ (isRefused /\ (outcome.next # machine \/ attempt.rmm # rmm)))
        /\ tookPartOfPage' = (tookPartOfPage \/ (~isRefused /\ isBeyond))
        /\ brokenWishes' = brokenWishes \union BrokenBy(machine, effect, outcome, Pages)
                           \union When(ShowsRemnant(machine, effect, outcome.next), "wiping")
                           \union When(MisrecordsContext(effect, attempt) \/ TakesLoanInUse(rmm, attempt), "records")
        /\ rmm' = attempt.rmm
        /\ loaded' = LoadedAfter(loaded, effect, outcome)
        /\ script' = IF script = <<>> THEN script ELSE Tail(script)
        /\ Assert(script = <<>> \/ ~isRefused, "A set-up call was refused")
        /\ NotedForProof(effect, outcome)
        /\ Apply(effect, outcome)
        /\ Announce([Label2(rmm, call, attempt) EXCEPT !.setup = script # <<>>])

\* @type: Str => Set($call);
Offered2(name) == IF script # <<>> THEN {Head(script)} ELSE Moves2(machine, rmm, name)

\* @type: $call => Set($call);
Completed2(move) == IF script # <<>> THEN {move} ELSE WithRanges(move)

\* @type: $call => Set($call);
Chosen(call) == {each \in IF script # <<>> THEN {call} ELSE WithLongForms(machine, rmm, call) : IsChoice(machine, rmm, each)}

\* @type: Str => Bool;
SomeCall2Named(name) ==
    \E move \in Offered2(name) : \E issued \in Completed2(move) : \E call \in Chosen(issued) :
        \E attempt \in {Answered2(machine, rmm, call)} : Step2(call, attempt)

Next2 == \E name \in Actions : SomeCall2Named(name)
===============================================================================

-------------------------------- MODULE OpenCca --------------------------------
(* OpenCCA: every call of `rmm`, on the cores of a board. A step is one call     *)
(* with the switches of world around it, and is held against what `rmm` makes of *)
(* the same call in the same state.                                              *)
EXTENDS RmmState, Board, WellBehaved

CONSTANT
    \* @type: Set(Str);
    Cores

\* @typeAlias: answer = { failed: Set(Str), results: $results };
\* @typeAlias: departure = { action: Str, args: $call, core: Str, via: $tag, board: $answer, rmm: $answer };
OpenCcaTypes == TRUE

VARIABLES
    \* The REC that each core runs, if it is not with the Host, and the other side's entries in its TLB.
    \* @type: Str -> { rec: Int, tlb: $tlb };
    cores,
    \* The contexts in EL3's memory in which the software bit NSE' is set.
    \* @type: Set(Str);
    nseBits,
    \* History: the first step that `rmm` does not have.
    \* @type: Set($departure);
    departed

vars == <<machine, script, promises, cores, nseBits, departed>>

Init ==
    /\ StateInit /\ nseBits = {} /\ departed = {}
    /\ cores = PutAll(Empty, Cores, [rec |-> NoGranule, tlb |-> {}])

\* @type: Int => Set(Str);
CoresOf(rec) == {core \in Cores : cores[core].rec = rec}

\* @type: Str => Str;
Context(core) == IF On("nse_per_core") THEN core ELSE "shared"

\* @type: $call => Bool;
IsRmi(call) == call.name \notin RealmNames \union OutsideNames

\* SCR_EL3.NS is 1 on both sides, so EL3 tells whose SMC it has by NSE' alone.
\* @type: (Str, $call) => Bool;
HostIsMistaken(core, call) == IsRmi(call) /\ Context(core) \in nseBits

\* The bits while the call is served.
\* @type: (Str, $call) => Set(Str);
BitsDuring(core, call) == nseBits \union When(IsRmi(call) /\ On("set_nse_on_entry"), Context(core))

\* Whether the call ends with EL3 switching the core back to the Host.
\* @type: ($call, $outcome) => Bool;
Returns(call, outcome) ==
    IF call.name \in RealmNames \/ (call.name = "REC_ENTER" /\ outcome.failed = {})
    THEN call.rec.granule \notin RunningRecs(outcome.next) ELSE IsRmi(call)

\* @type: (Str, $call, $outcome) => Set($way);
Ways(core, call, outcome) ==
    LET Misrouted(status, next) == {Directly(Done([NoResults EXCEPT !.status = status], next))} IN
    IF HostIsMistaken(core, call) THEN Misrouted("NOT_SUPPORTED", machine)
    ELSE IF Returns(call, outcome) /\ Context(core) \notin BitsDuring(core, call)
    THEN Misrouted("NO_ANSWER", outcome.next)
    ELSE {Directly(outcome)}
         \union Astray(machine, call, outcome, IF IsRmi(call) THEN LeftByHost ELSE cores[core].tlb)

\* @type: (Str, $call, $outcome) => Bool;
Switch(core, call, outcome) ==
    LET \* @type: Str => { rec: Int, tlb: $tlb };
        After(other) ==
            IF other = core /\ Returns(call, outcome) THEN [rec |-> NoGranule, tlb |-> LeftByRmm]
            ELSE IF other = core /\ IsRmi(call) THEN [rec |-> call.rec.granule, tlb |-> LeftByHost]
            ELSE IF outcome.next.gpt # machine.gpt THEN [cores[other] EXCEPT !.tlb = {}]
            ELSE cores[other]
    IN  IF HostIsMistaken(core, call) THEN UNCHANGED <<cores, nseBits>>
        ELSE /\ cores' = TLCEval([other \in Cores |-> After(other)])
             /\ nseBits' = BitsDuring(core, call)
                           \ When(Returns(call, outcome) /\ On("clear_nse_on_exit"), Context(core))

\* The mapping to `rmm` is the identity, so the failures, the results and the next machine must be equal.
\* @type: (Str, $call, $way, $outcome) => Set($departure);
Departure(core, call, way, allowed) ==
    LET \* @type: $outcome => $answer;
        Answer(outcome) == [failed |-> FailedNames(outcome), results |-> Given(outcome.results, NoResults)]
    IN  When(way.outcome # allowed,
             [action |-> call.name, args |-> Given([call EXCEPT !.name = ""], NoCall), core |-> core,
              via |-> way.via, board |-> Answer(way.outcome), rmm |-> Answer(allowed)])

\* Set-up goes on only as long as the board does what `rmm` does.
\* @type: (Str, $call, $way, $outcome) => Bool;
Step(core, call, way, allowed) ==
    LET setup == script # <<>> /\ way.outcome = allowed
        label == Label(call, way.outcome)
    IN  /\ script' = IF setup THEN Tail(script) ELSE <<>>
        /\ Assert(setup => allowed.failed = {}, "A set-up call was refused")
        /\ departed' = IF departed = {} THEN Departure(core, call, way, allowed) ELSE departed
        /\ Apply(call, way.outcome)
        /\ Switch(core, call, way.outcome)
        /\ Announce([action |-> label.action, args |-> label.args, result |-> label.result, failed |-> label.failed,
                     statuses |-> label.statuses, core |-> core, via |-> way.via, setup |-> setup])

\* @type: $call => Bool;
Make(call) ==
    /\ IsWellBehaved(machine, call)
    /\ \E allowed \in {Outcome(machine, call)}, outcome \in {OnBoard(machine, call)} :
          \E core \in CoresOf(IF call.name \in RealmNames THEN call.rec.granule ELSE NoGranule) :
             \E way \in Ways(core, call, outcome) :
                /\ script # <<>> => way.via.regime = ""
                /\ Step(core, call, way, allowed)

\* Arguments are drawn as if there were no GPT, so that none is skipped for failing its check.
Next ==
    IF script # <<>> THEN Make(Head(script))
    ELSE \E name \in Issued : \E move \in Moves(Unchecked(machine), name) : \E call \in WithAddresses(move) : Make(call)
=============================================================================

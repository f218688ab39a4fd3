--------------------------- MODULE OpenCcaInvariants ---------------------------
(* For `opencca`, in addition to RmmInvariants.                                  *)
EXTENDS OpenCca, RmmInvariants

\* Every load that this Host could make now, and each way that it could go.
HostLoads ==
    LET calls == {call \in OutsideCalls("HOST_READ") : IsWellBehaved(machine, call)} IN
    UNION {{[core |-> core, call |-> call, way |-> way] : way \in Ways(core, call, OnBoard(machine, call))} :
              core \in CoresOf(NoGranule), call \in calls}

\* Every step and every load has the failures, the results and the effect that `rmm` gives it.
Departures ==
    departed \union UNION {Departure(load.core, load.call, load.way, Outcome(machine, load.call)) : load \in HostLoads}
RefinesRmm == Departures = {}

\* Confidentiality, with the loads that no GPT stops here.
BoardLeaks ==
    Leaks \union
    {observation \in {[action |-> "HOST_READ", args |-> Given([load.call EXCEPT !.name = ""], NoCall), realm |-> Nobody,
                       promised |-> AnyWord, word |-> load.way.outcome.results.word] : load \in HostLoads} :
        IsLeak(observation)}
BoardConfidentiality == BoardLeaks = {}

\* The steps of a Realm are those of its REC's core, so a REC without one could do nothing wrong.
OneCoreEach ==
    /\ {cores[core].rec : core \in Cores} \ {NoGranule} = RunningRecs(machine)
    /\ \A rec \in RunningRecs(machine) : \A one, other \in CoresOf(rec) : one = other
=============================================================================

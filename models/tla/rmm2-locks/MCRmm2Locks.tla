------------------------------ MODULE MCRmm2Locks -----------------------------
(* As MCRmmLocks. A prepared state may be followed by an operation that is half done. *)
EXTENDS MCRmmLocks, Rmm2LockInvariants, SmallRmm2

CONSTANT
    \* Which operations are under way when the search begins; see HalfDone.
    \* @type: Set(Str);
    UnderWay

ASSUME Assert(Handles \in 0..3, "Handles is at most 3")

NoAux == 0

\* Each uses the first spare granule, which follows those of the prepared state.
\* @type: (Str, Int) => Seq($call);
HalfDone(name, spare) ==
    LET \* @type: ($call, Str) => Seq($call);
        Long(call, latitude) == <<OnHandle([call EXCEPT !.latitude = latitude], "h1")>>
        map == [CreateUnknownData(VictimRd, spare, Page(1)) EXCEPT !.name = "RTT_DATA_MAP", !.top = Page(2), !.flags = OneDescriptor, !.size = 1]
        destroy == Long(OnRec("REC_DESTROY", VictimRec), "continue")
    IN
    CASE name = "nothing" -> <<>>
      [] name = "map" -> Long(map, "continue")
      [] name = "donation" -> Long(CreateRec(VictimRd, spare, spare, 1, Buffer), "donate")
      [] name = "destruction" -> destroy
      [] name = "reclaim" -> destroy \o <<OnHandle(Named("OP_CONTINUE"), "h1")>>

ASSUME Assert(UnderWay \subseteq {"nothing", "map", "donation", "destruction", "reclaim"}, "UnderWay names an unknown operation; see HalfDone")

HalfDoneScripts ==
    UNION {{calls \o HalfDone(operation, G(Preparation(name).free)) : calls \in ScriptsOf({name}), operation \in UnderWay} : name \in From}

MCInit2 == Init2 /\ begun = 0

\* In one piece, since TLC starts by going through all that each operator without arguments uses.
MCNext2 ==
    \/ script # <<>> /\ UNCHANGED begun /\ Scripted2(Head(script))
    \/ script = <<>> /\ begun < Calls /\ begun' = begun + 1 /\ UNCHANGED script /\ \E name \in Issued : BeginNamed2(name)
    \/ UNCHANGED <<script, begun>> /\ \E cpu \in DOMAIN tasks : CanProceed(tasks[cpu]) /\ Step2(cpu, tasks[cpu])
    \/ UNCHANGED <<rmm, resumed>> /\ Idle

View2 == Canonical(<<vars2, begun>>)
===============================================================================

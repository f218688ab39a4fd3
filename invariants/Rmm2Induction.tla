----------------------------- MODULE Rmm2Induction -----------------------------
(* An inductive invariant of `rmm2`: that of `rmm`, and what operations keep true. *)
EXTENDS Rmm2Invariants, Arguments

\* @type: $call => Bool;
IsCall2(call) == IsCall(AsIn1(call)) /\ (call.name \in RangeNames => IsIpa(call.ipa) /\ IsIpa(call.top))

Underway == DOMAIN rmm.operations

OperationsAreWellFormed ==
    /\ "" \notin Underway
    /\ \A handle \in Underway :
          LET operation == rmm.operations[handle] IN
          Whenever(<<handle \in Underway>>,
              operation.call.name \in Stateful /\ IsCall2(operation.call) /\ operation.demand.block > 0)

TakenGranulesArePartial ==
    \A handle \in Underway : \A g \in rmm.operations[handle].takes : StateOf(machine, g) = "PARTIAL"

GranulesAreTakenOnce ==
    \A one, other \in Underway : \A g \in rmm.operations[one].takes : g \in rmm.operations[other].takes => one = other

LoansAreInternal == DOMAIN rmm.loans = GranulesThatAre("INTERNAL")

\* So an unmap of the Host's pages finds none of the Realm's.
DataIsProtected ==
    EveryEntry(LAMBDA rtt, i, entry : entry.hipas = "ASSIGNED" =>
        IsProtectedEntry(Stage2For(rtt).ipaBits, places[rtt].level, Below(places[rtt].number, i)))

\* @type: Int => Bool;
Exists(object) == IF object = NoGranule THEN rmm.active ELSE object \in DOMAIN machine.realms \union DOMAIN machine.recs

\* What an operation has created will get its loans, and cannot be destroyed before.
CreationsAreHeld ==
    \A handle \in Underway :
        LET operation == rmm.operations[handle]
            object == HeadGranule(operation.call)
        IN  operation.stage = "done" /\ operation.call.name \in Creators =>
                Exists(object) /\ object \in operation.holds \union {NoGranule}

LoansHaveKeepers ==
    \A g \in DOMAIN rmm.loans :
        LET loan == rmm.loans[g] IN IF loan.handle = "" THEN Exists(loan.object) ELSE loan.handle \in Underway

-------------------------------------------------------------------------------
\* What a new Realm's measurement has

RecsOfNewRealmsAreIdle ==
    \A g \in DOMAIN machine.recs :
        LET rec == machine.recs[g] IN machine.realms[rec.rd].state = "NEW" => ~IsRunning(rec) /\ rec.request = NoRequest

LoadedRealmsAreNew ==
    \A rd \in DOMAIN loaded :
        /\ rd \in DOMAIN machine.realms /\ machine.realms[rd].state = "NEW"
        /\ \A ipa \in DOMAIN loaded[rd] : IsIpa(ipa) /\ ipa.offset = 0 /\ IsProtected(machine.realms[rd].stage2, ipa)

LoadedPagesAreKept ==
    \A rd \in DOMAIN loaded : \A ipa \in DOMAIN loaded[rd] :
        \/ IsRam(LeafOf(rd, ipa)) /\ loaded[rd][ipa] = AsItStands(machine, rd, ipa)
        \/ LeafOf(rd, ipa).ripas = "DESTROYED"

Inductive2 ==
    /\ OperationsAreWellFormed /\ TakenGranulesArePartial /\ GranulesAreTakenOnce /\ LoansAreInternal
    /\ Inductive /\ DataIsProtected /\ CreationsAreHeld /\ LoansHaveKeepers
    /\ RecsOfNewRealmsAreIdle /\ LoadedRealmsAreNew /\ LoadedPagesAreKept
===============================================================================

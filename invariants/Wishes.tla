-------------------------------- MODULE Wishes --------------------------------
(* What a Realm can find out about itself, beside its data: its RIPAS, its power *)
(* state and its measurement. No step may change them against its wishes.        *)
EXTENDS Calls

\* @type: ($machine, Int, $ipa) => Str;
RipasAt(m, rd, ipa) == LeafWalk(m, m.realms[rd].stage2, ipa).entry.ripas

\* @type: ($machine, $machine) => Set(Int);
ActiveThroughout(m, next) == {rd \in DOMAIN m.realms \intersect DOMAIN next.realms : m.realms[rd].state # "NEW"}

(* The Host may destroy a page at any time (A5.3.5). Any other change is one that a  *)
(* REC of that Realm has asked for, and a request advances only over pages that have *)
(* the RIPAS which it asks for, since the Realm is told how far it got (A5.4).       *)
\* @type: ($machine, $machine, Set($ipa)) => Bool;
ChangesRipasUnasked(m, next, ipas) ==
    /\ next.tables # m.tables \/ next.recs # m.recs
    /\ \E rd \in ActiveThroughout(m, next) : \E ipa \in {a \in ipas : IsProtected(m.realms[rd].stage2, a)} :
          LET old == RipasAt(m, rd, ipa)
              new == RipasAt(next, rd, ipa)
              askers == {g \in DOMAIN m.recs \intersect DOMAIN next.recs :
                            /\ m.recs[g].rd = rd
                            /\ ~Before(ipa, m.recs[g].request.next) /\ Before(ipa, m.recs[g].request.top)}
          IN  \/ /\ next.tables # m.tables /\ new \notin {old, "DESTROYED"}
                 /\ ~\E g \in askers : m.recs[g].request.ripas = new /\ (old = "DESTROYED" => m.recs[g].request.consent)
              \/ \E g \in askers : Before(ipa, next.recs[g].request.next) /\ new # m.recs[g].request.ripas

(* A Realm gets no further REC. One is turned on only by a CPU_ON that names it, and *)
(* off only by itself. It is entered only while it and its Realm are on (B6.3).      *)
\* @type: ($machine, $call, $machine) => Bool;
ChangesPowerUnasked(m, call, next) ==
    \E rd \in ActiveThroughout(m, next) :
        LET own == {g \in DOMAIN m.recs : m.recs[g].rd = rd}
            \* @type: ($rec, $rec, Int) => Bool;
            IsAsAsked(old, new, g) ==
                /\ new.runnable /\ ~old.runnable =>
                      \E caller \in own : m.recs[caller].pending.name = "CPU_ON" /\ m.recs[caller].pending.target = old.index
                /\ old.runnable /\ ~new.runnable => call.name = "CPU_OFF" /\ call.rec.granule = g
                /\ IsRunning(new) /\ ~IsRunning(old) => old.runnable /\ m.realms[rd].state = "ACTIVE"
        IN  \/ \E g \in DOMAIN next.recs : next.recs[g].rd = rd /\ ~(g \in own /\ IsAsAsked(m.recs[g], next.recs[g], g))
            \/ /\ next.realms[rd].state # m.realms[rd].state
               /\ ~(call.name \in {"SYSTEM_OFF", "SYSTEM_RESET"} /\ call.rec.granule \in own)

\* Its owner can tell from its measurement what a new Realm was given: RAM, contents, and RECs that can run (A7.1.1).
\* @type: ($machine, $call, $machine, Set($ipa)) => Bool;
GivesUnmeasured(m, call, next, ipas) ==
    \E rd \in (DOMAIN m.realms \intersect DOMAIN next.realms) \ ActiveThroughout(m, next) :
        /\ Platform.measuring /\ next.realms[rd].initial = m.realms[rd].initial
        /\ \/ call.name = "DATA_CREATE" /\ call.rd.granule = rd
           \/ \E g \in DOMAIN next.recs \ DOMAIN m.recs : next.recs[g].rd = rd /\ next.recs[g].runnable
           \/ /\ next.tables # m.tables
              /\ \E ipa \in {a \in ipas : IsProtected(m.realms[rd].stage2, a)} :
                    RipasAt(next, rd, ipa) = "RAM" /\ RipasAt(m, rd, ipa) # "RAM"

\* @type: ($machine, $call, $machine, Set($ipa)) => Set(Str);
ChangedUnasked(m, call, next, ipas) ==
    IF next = m THEN {}
    ELSE When(ChangesRipasUnasked(m, next, ipas), "RIPAS") \union When(ChangesPowerUnasked(m, call, next), "power")
         \union When(GivesUnmeasured(m, call, next, ipas), "measurement")
=============================================================================

------------------------------- MODULE RmmOnward -------------------------------
(* `rmm` at a firmware's real sizes, for exploring on from that firmware's log.  *)
(* Arguments are drawn from those of the log, whose own calls are offered too.   *)
EXTENDS MCRmm

CONSTANTS
    \* @type: Set($call);
    Logged,
    \* Granules that the log does not name.
    \* @type: Set(Int);
    SpareGranules,
    \* Commands that name a REC by its index. `Issued` lacks them, since it would try a thousand.
    \* @type: Set(Str);
    Indexing

\* Auxiliary granules would only multiply the steps.
LoggedPas ==
    LET named == UNION {{c.rd, c.rec, c.granule, c.buffer, c.realmParams.root} : c \in Logged}
        auxiliary == UNION {Items(c.recParams.aux) : c \in Logged}
    IN  {Pa(pa.granule) : pa \in {a \in named \ auxiliary : IsMemory(a)}} \union {Pa(g) : g \in SpareGranules}

LoggedIpas == UNION {{c.ipa, c.top} \ {NoIpa} : c \in Logged} \union {Page(0), Page(1)}
LoggedLevels == ({c.level : c \in Logged} \ {Blank}) \union {PageLevel}
LoggedDescriptors == {c.descriptor : c \in Logged} \ {NoPa}
LoggedRealmParams == {c.realmParams : c \in {call \in Logged : call.name = "REALM_CREATE"}}
LoggedRecParams == {c.recParams : c \in {call \in Logged : call.name = "REC_CREATE"}}
PlainEntry == {NoCall.entry}
NoScript == {<<>>}

\* @type: $call => Bool;
IsOffered(call) == call.name \in Issued /\ \E move \in Moves(machine, call.name) : call \in WithAddresses(move)

IndexingCalls ==
    UNION {{call \in RealmCalls(name, rec) : call.number <= Cardinality(DOMAIN machine.recs)} :
              name \in Indexing, rec \in RunningRecs(machine)}

OnwardNext ==
    \/ MCNext
    \/ \E call \in Logged \union IndexingCalls :
          /\ call.name \in RealmNames \union ProcessorNames => call.rec.granule \in RunningRecs(machine)
          /\ ~IsOffered(call) /\ call \notin AddedCalls(machine)
          /\ UNCHANGED depth
          /\ \E outcome \in {Outcome(machine, call)} : Step(call, outcome)
=============================================================================

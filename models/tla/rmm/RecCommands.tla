----------------------------- MODULE RecCommands -----------------------------
(* Creating and destroying RECs.                                              *)
EXTENDS FiniteSets, Calls

\* It may differ by Realm (A2.3.2). The judge gives one that it has learnt as `number`.
\* @type: $call => Int;
AuxCountFor(call) == IF call.number = Blank THEN Platform.auxCount ELSE call.number

\* B4.3.11
\* @type: ($machine, $call) => $outcome;
RecAuxCount(m, call) ==
    Unless(m, RdFailures(m, call.rd, "RD"), [NoResults EXCEPT !.count = AuxCountFor(call)], m)

\* @type: Seq($pa) => Seq(Int);
GranulesIn(pas) ==
    LET \* @type: Int => Int;
        Granule(i) == pas[i].granule
    IN  Sequence(Len(pas), Granule)

\* B4.3.12, A2.3.3
\* @type: ($machine, $call) => $outcome;
RecCreate(m, call) ==
    LET p == call.recParams
        rd == call.rd.granule
        realm == RealmOf(m, call)
        aux == Items(p.aux)
        badBuffer == BufferFailures(m, call)
        ofAux == Then(Input(p.auxCount # AuxCountFor(call), "num_aux"),
                      Input(call.rec \in aux \/ Cardinality(aux) < p.auxCount, "aux_alias")
                      \union UNION {AuxFailures(m, pa) : pa \in aux})
        ofRealm == NotNew(realm)
                   \union Fails(Get(m.references, rd, 0) >= Platform.maxRecs, "rec_count", "ERROR_REALM", 0)
                   \union Then(badBuffer, Input(p.index # realm.nextRec, "mpidr_index"))
        failed == AddressFailures(call.rec, Is(m, call.rec, "DELEGATED"), "rec_align", "rec_bound", "rec_state")
                  \union Then(badBuffer, ofAux)
                  \union Then(RdFailures(m, call.rd, "RD"), ofRealm)
        rec == [rd |-> rd, index |-> p.index, stage2 |-> realm.stage2, aux |-> GranulesIn(p.aux),
                runnable |-> p.runnable, run |-> NoGranule, request |-> NoRequest,
                pending |-> NothingPending, abort |-> NoAbort, register |-> Holding(Zero),
                starts |-> p.registers, reply |-> "", token |-> FALSE]
        counted == [realm EXCEPT !.nextRec = @ + 1,
                                 !.initial = IF p.runnable THEN Measured(@, [rec |-> p.measured]) ELSE @]
        claimed == WithStates(WithState(m, call.rec.granule, "REC"), Items(rec.aux), "REC_AUX")
    IN  Unless(m, failed, NoResults,
               WithRealm(Referenced(WithRec(claimed, call.rec.granule, rec), rd, 1), rd, counted))

\* B4.3.13
\* @type: ($machine, $call) => $outcome;
RecDestroy(m, call) ==
    LET rec == RecOf(m, call) IN
    Unless(m, Then(RecFailures(m, call.rec), Running(rec)), NoResults,
           Referenced(Freed(m, {call.rec.granule} \union Items(rec.aux)), rec.rd, -1))
=============================================================================

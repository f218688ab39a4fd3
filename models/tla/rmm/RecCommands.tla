----------------------------- MODULE RecCommands -----------------------------
(* Creating, destroying and entering RECs. REC_ENTER here is the entry alone: *)
(* the Realm's own steps and the exit are in Accesses.                        *)
EXTENDS FiniteSets, RealmCommands

\* @type: ($machine, $call) => $outcome;
RecAuxCount(m, call) ==
    Unless(m, RdFailures(m, call.rd, "RD"), [NoResults EXCEPT !.count = Platform.auxCount], m)

\* @type: ($machine, $pa) => Set($failure);
AuxFailures(m, pa) ==
    Input(pa.offset # 0, "aux_align") \union Input(~IsMemory(pa) \/ ~Is(m, pa, "DELEGATED"), "aux_state")

\* @type: ($machine, $call) => $outcome;
RecCreate(m, call) ==
    LET p == call.recParams
        rd == call.rd.granule
        realm == RealmOf(m, call)
        aux == Values(p.aux)
        badBuffer == BufferFailures(m, call)
        ofAux == Then(Input(p.auxCount # Platform.auxCount, "num_aux"),
                      Input(call.rec \in aux \/ Cardinality(aux) < p.auxCount, "aux_alias")
                      \union UNION {AuxFailures(m, pa) : pa \in aux})
        ofRealm == NotNew(realm)
                   \union Fails(Get(m.references, rd, 0) >= Platform.maxRecs, "rec_count", "ERROR_REALM", 0)
                   \union Then(badBuffer, Input(p.index # realm.nextRec, "mpidr_index"))
        failed == RecFailures(m, call.rec, "DELEGATED") \union Then(badBuffer, ofAux)
                  \union Then(RdFailures(m, call.rd, "RD"), ofRealm)
        rec == [rd |-> rd, stage2 |-> realm.stage2, aux |-> {pa.granule : pa \in aux},
                runnable |-> p.runnable, run |-> NoGranule, request |-> NoRequest, abort |-> "",
                registers |-> p.registers]
        claimed == WithStates(WithState(m, call.rec.granule, "REC"), rec.aux, "REC_AUX")
    IN  Unless(m, failed, NoResults,
               [Referenced(WithRec(claimed, call.rec.granule, rec), rd, 1) EXCEPT
                   !.realms = Put(@, rd, [realm EXCEPT !.nextRec = @ + 1])])

\* @type: ($machine, $call) => $rec;
RecOf(m, call) == m.recs[call.rec.granule]

\* @type: $rec => Set($failure);
Running(rec) == Fails(IsRunning(rec), "rec_running", "ERROR_REC", 0)

\* @type: ($machine, $call) => $outcome;
RecDestroy(m, call) ==
    LET rec == RecOf(m, call) IN
    Unless(m, Then(RecFailures(m, call.rec, "REC"), Running(rec)), NoResults,
           Referenced(Freed(m, {call.rec.granule} \union rec.aux), rec.rd, -1))

\* What the Realm finds in its registers on entry.
\* @type: ($rec, $entryFlags) => $results;
Resumption(rec, entry) ==
    LET request == rec.request
        rejected == entry.reject /\ request.ripas = "RAM" /\ request.next # request.top
    IN  IF request = NoRequest THEN [NoResults EXCEPT !.runs = TRUE, !.registers = rec.registers]
        ELSE [NoResults EXCEPT !.runs = TRUE, !.answers = "IPA_STATE_SET", !.base = request.next,
                               !.response = IF rejected THEN "REJECT" ELSE "ACCEPT"]

\* @type: ($machine, $call) => $outcome;
RecEnter(m, call) ==
    LET rec == RecOf(m, call)
        badBuffer == BufferFailures(m, call)
        isNew == rec.rd \in DOMAIN m.realms /\ m.realms[rec.rd].state = "NEW"
        ofRec == Fails(isNew, "realm_new", "ERROR_REALM", 0)
                 \union Fails(~rec.runnable, "rec_runnable", "ERROR_REC", 0)
                 \union Fails(call.entry.emulated /\ rec.abort # "emulatable", "rec_mmio", "ERROR_REC", 0)
                 \union Fails(~call.entry.gicValid, "rec_gicv3", "ERROR_REC", 0)
        unreadable == \E failure \in badBuffer : failure.name # "run_align"
        failed == badBuffer \union Then(RecFailures(m, call.rec, "REC"),
                                        Running(rec) \union IF unreadable THEN {} ELSE ofRec)
    IN  Unless(m, failed, Resumption(rec, call.entry),
               WithRec(m, call.rec.granule,
                       [rec EXCEPT !.run = call.buffer.granule, !.request = NoRequest,
                                   !.abort = "", !.registers = Empty]))
=============================================================================

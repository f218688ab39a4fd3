------------------------------ MODULE Lifecycles ------------------------------
(* Where the lives of the RMM, a Realm and a REC differ from those of 1.0. *)
EXTENDS Globals

\* B4.5.14
\* @type: ($machine, $call) => $outcome;
FeatureRegister(m, call) ==
    Done([NoResults EXCEPT !.features = IF call.number \in 0..4 THEN Offer.features[call.number + 1] ELSE "0x0"], m)

\* @type: ($machine, $call) => Set($failure);
ConfigFailures(m, call) ==
    Input(call.buffer.offset # 0, "cfg_align")
    \union Input(~IsMemory(call.buffer) \/ (~Accessible(m, call.buffer, "ns") /\ On("config_must_be_non_secure")), "cfg_pas")

\* B4.5.53. Granules of 4 KB and regions of 1 GB, which alone are modelled, are both zero.
\* @type: ($machine, $rmm, $call) => $outcome;
ConfigGet(m, rmm, call) ==
    Unless(m, Global(~rmm.active /\ ~Departs(call, "config_get_before_activation"), "rmm_state") \union ConfigFailures(m, call),
           NoResults, Stored(Stored(m, call.buffer.granule, 0, Zero), call.buffer.granule, 8, Zero))

\* B4.5.54. `size` is 1 if the page asks for sizes that the platform lacks.
\* @type: ($machine, $rmm, $call) => $outcome;
ConfigSet(m, rmm, call) ==
    Unless(m, Global(rmm.active, "rmm_state") \union Then(ConfigFailures(m, call), Input(call.size = 1, "cfg_supp")), NoResults, m)

\* B4.5.52
\* @type: ($machine, $rmm, $call) => $attempt;
RmmActivate(m, rmm, call) ==
    Attempted(call, Unless(m, Global(rmm.active, "state"), NoResults, m), [rmm EXCEPT !.active = TRUE])

\* B4.5.1
\* @type: ($machine, $rmm, $call) => $attempt;
TokenRefresh(m, rmm, call) ==
    Attempted(call, Unless(m, Global(~rmm.active, "rmm_state"), NoResults, m), [rmm EXCEPT !.attested = rmm.active])

\* @type: ($machine, $outcome, Set($failure)) => $outcome;
AlsoUnless(m, outcome, failed) ==
    IF failed = {} THEN outcome
    ELSE Refused(m, failed \union outcome.failed, IF outcome.failed = {} THEN NoResults ELSE outcome.results)

PrivateMec == 1

(* B4.5.46. The RMM has picked the VMID in the parameters. `flags` is the MEC policy,       *)
(* `number` the plane for ATS, and `size` is 1 if the Realm asks for planes or devices that *)
(* the platform lacks.                                                                      *)
\* @type: ($machine, $rmm, $call) => $attempt;
RealmCreate2(m, rmm, call) ==
    LET plain == RealmCreate(m, call)
        \* @type: $failure => $failure;
        Renamed(failure) == IF failure.name = "vmid_valid" THEN [failure EXCEPT !.name = "vmid", !.status = "ERROR_GLOBAL"] ELSE failure
        ofParams == Input(call.flags > PrivateMec, "params_valid") \union Input(call.size = 1, "params_supp")
                    \union Input(call.number > 0, "ats_plane")
                    \union Global(call.flags = PrivateMec /\ Cardinality(rmm.private) >= Offer.privateMecs, "mec_policy")
        outcome == AlsoUnless(m, [plain EXCEPT !.failed = {Renamed(failure) : failure \in @}],
                              Global(~rmm.attested, "pat_valid") \union IF BufferFailures(m, call) = {} THEN ofParams ELSE {})
    IN  Attempted(call, outcome,
                  IF outcome.failed = {} /\ call.flags = PrivateMec THEN [rmm EXCEPT !.private = @ \union {call.rd.granule}] ELSE rmm)

\* B4.5.48
\* @type: ($machine, $call) => $outcome;
RealmTerminate(m, call) ==
    LET runs == On("terminate_only_stopped") /\ \E g \in RunningRecs(m) : m.recs[g].rd = call.rd.granule IN
    Unless(m, Then(RdFailures(m, call.rd, "RD"), Fails(runs, "rec_running", "ERROR_REALM", 0)), NoResults,
           WithRealm(m, call.rd.granule, [RealmOf(m, call) EXCEPT !.state = "ZOMBIE"]))

\* B4.5.47
\* @type: ($machine, $rmm, $call) => $attempt;
RealmDestroy2(m, rmm, call) ==
    LET undead == RdFailures(m, call.rd, "RD") = {} /\ RealmOf(m, call).state # "ZOMBIE"
        outcome == AlsoUnless(m, RealmDestroy(m, call), Fails(undead, "realm_state", "ERROR_REALM", 0))
    IN  Attempted(call, outcome, IF outcome.failed = {} THEN [rmm EXCEPT !.private = @ \ {call.rd.granule}] ELSE rmm)

\* @type: ($rmm, Int) => Set(Int);
KeptBy(rmm, object) == {g \in DOMAIN rmm.loans : rmm.loans[g].handle = "" /\ rmm.loans[g].object = object}

\* B4.5.50. Nothing is wiped, so its registers are still in its granule and in those donated for it.
\* @type: ($machine, $rmm, $call) => $outcome;
RecDestroy2(m, rmm, call) ==
    LET plain == RecDestroy(m, call)
        word == RecOf(m, call).register.word
        granules == {call.rec.granule} \union KeptBy(rmm, call.rec.granule)
    IN  IF plain.failed # {} \/ word.owner = Nobody THEN plain
        ELSE [plain EXCEPT !.next = [@ EXCEPT !.memory = PutAll(@, granules, 0 :> word)]]
===============================================================================

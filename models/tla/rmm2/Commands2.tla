------------------------------- MODULE Commands2 ------------------------------
(* The meaning of every call of 2.0 that ends at once. What is not named here is as in 1.0. *)
EXTENDS RangeCommands, Lifecycles

\* @type: $call => $call;
AsIn1(call) == IF call.name = "RTT_DATA_MAP_INIT" THEN [call EXCEPT !.name = "DATA_CREATE"] ELSE call

Delegations == {"GRANULE_RANGE_DELEGATE", "GRANULE_RANGE_UNDELEGATE"}
\* The judge of a machine with devices replaces each operator whose name begins with Added.
AddedMaps == {}
AddedUnmaps == {}
Maps == {"RTT_DATA_MAP", "RTT_UNPROT_MAP"} \union AddedMaps
Unmaps == {"RTT_DATA_UNMAP", "RTT_UNPROT_UNMAP"} \union AddedUnmaps
RangeNames == Delegations \union Maps \union Unmaps

\* The objects that a Host's command goes to. The rest of a block is among a map's own conditions.
\* @type: ($machine, $call) => Set(Int);
ObjectsOf(m, call) ==
    LET p == call.realmParams
        roots == IF call.name = "REALM_CREATE" /\ RootsFit(p) /\ IsMemory(p.root) THEN Roots(Stage2Of(p)) ELSE {}
        named == {call.rd, call.rec, call.target} \union When(call.name # "RTT_UNPROT_MAP", call.granule)
    IN  IF call.name \in RealmNames \union ProcessorNames \union OutsideNames THEN {}
        ELSE {pa.granule : pa \in {each \in named : IsMemory(each)}} \union roots
             \union When(call.name = "REC_ENTER" /\ call.rec.granule \in DOMAIN m.recs, RecOf(m, call).rd)

\* Those that have a meaning of their own here.
NamesOf2 == Delegations \union {"RTT_DATA_MAP", "RTT_DATA_UNMAP", "RTT_UNPROT_MAP", "RTT_UNPROT_UNMAP", "REALM_CREATE", "REALM_TERMINATE", "REALM_DESTROY",
                               "REC_DESTROY", "RMM_ACTIVATE", "ATTEST_PLAT_TOKEN_REFRESH", "RMM_CONFIG_GET", "RMM_CONFIG_SET", "FEATURES"}

\* @type: ($machine, $rmm, $call) => $attempt;
WithoutDevices(m, rmm, call) ==
    LET name == call.name
        \* @type: $outcome => $attempt;
        Plainly(outcome) == Attempted(call, outcome, rmm)
    IN
    CASE name = "GRANULE_RANGE_DELEGATE" -> RangeDelegate(m, rmm, call)
      [] name = "GRANULE_RANGE_UNDELEGATE" -> RangeUndelegate(m, rmm, call)
      [] name = "RTT_DATA_MAP" -> DataMap(m, rmm, call)
      [] name = "RTT_DATA_UNMAP" -> DataUnmap(m, rmm, call)
      [] name = "RTT_UNPROT_MAP" -> UnprotMap(m, rmm, call)
      [] name = "RTT_UNPROT_UNMAP" -> UnprotUnmap(m, rmm, call)
      [] name = "REALM_CREATE" -> RealmCreate2(m, rmm, call)
      [] name = "REALM_TERMINATE" -> Plainly(RealmTerminate(m, call))
      [] name = "REALM_DESTROY" -> RealmDestroy2(m, rmm, call)
      [] name = "REC_DESTROY" -> Plainly(RecDestroy2(m, rmm, call))
      [] name = "RMM_ACTIVATE" -> RmmActivate(m, rmm, call)
      [] name = "ATTEST_PLAT_TOKEN_REFRESH" -> TokenRefresh(m, rmm, call)
      [] name = "RMM_CONFIG_GET" -> Plainly(ConfigGet(m, rmm, call))
      [] name = "RMM_CONFIG_SET" -> Plainly(ConfigSet(m, rmm, call))
      [] name = "FEATURES" -> Plainly(FeatureRegister(m, call))
      [] OTHER -> Plainly(Outcome(m, call))

\* If no operation is in its way.
\* @type: ($machine, $rmm, $call) => $attempt;
Unhindered(m, rmm, call) == WithoutDevices(m, rmm, call)

\* A condition on the state of granules, all of which operations hold. BLOCKED is reported in its place.
\* @type: ($machine, $rmm, $call, $failure) => Bool;
IsOfHeld(m, rmm, call, failure) ==
    LET \* @type: Set(Int) => Set(Int);
        InUse(granules) == {g \in granules : StateOf(m, g) # "DELEGATED"}
        subjects == CASE failure.name = "rd_state" -> {call.rd.granule}
                      [] failure.name \in {"rec_state", "rec_gran_state", "calling_state"} -> {call.rec.granule}
                      [] failure.name = "target_state" -> {call.target.granule}
                      [] failure.name = "rtt_state" /\ call.name = "REALM_CREATE" -> InUse(Roots(Stage2Of(call.realmParams)))
                      [] failure.name = "gran_state" -> InUse(Run(call.granule.granule, Span(WalkFor(m, call).level)))
                      [] failure.name \in {"state", "rtt_state", "data_state"} -> {call.granule.granule}
                      [] OTHER -> {}
    IN  subjects # {} /\ \A g \in subjects : Blocked(rmm, {g}) # {}

\* @type: ($machine, $rmm, $call) => $attempt;
Attempt2(m, rmm, issued) ==
    LET call == AsIn1(issued)
        attempt == Unhindered(m, rmm, call)
        blocked == IF DOMAIN rmm.operations = {} THEN {}
                   ELSE Blocked(rmm, ObjectsOf(m, call)) \union {failure \in attempt.outcome.failed : failure.status = "BLOCKED"}
    IN  IF blocked = {} THEN attempt
        ELSE Attempted(call, Refused(m, blocked \union {f \in attempt.outcome.failed : ~IsOfHeld(m, rmm, call, f)}, NoResults), rmm)
===============================================================================

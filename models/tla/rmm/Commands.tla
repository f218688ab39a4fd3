------------------------------- MODULE Commands -------------------------------
(* The meaning of every call. The model checker, the trace generator and the   *)
(* judge all ask this one operator.                                            *)
EXTENDS TableCommands, Accesses

\* @type: ($machine, $call) => $outcome;
Outcome(m, call) ==
    LET name == call.name IN
    CASE name = "RTT_READ_ENTRY" -> RttReadEntry(m, call)
      [] name = "RTT_CREATE" -> RttCreate(m, call)
      [] name = "RTT_DESTROY" -> RttDestroy(m, call)
      [] name = "RTT_INIT_RIPAS" -> RttInitRipas(m, call)
      [] name = "RTT_SET_RIPAS" -> RttSetRipas(m, call)
      [] name = "DATA_CREATE" -> DataCreate(m, call)
      [] name = "DATA_CREATE_UNKNOWN" -> DataCreateUnknown(m, call)
      [] name = "DATA_DESTROY" -> DataDestroy(m, call)
      [] name = "GRANULE_DELEGATE" -> GranuleDelegate(m, call)
      [] name = "GRANULE_UNDELEGATE" -> GranuleUndelegate(m, call)
      [] name = "REALM_CREATE" -> RealmCreate(m, call)
      [] name = "REALM_ACTIVATE" -> RealmActivate(m, call)
      [] name = "REALM_DESTROY" -> RealmDestroy(m, call)
      [] name = "REC_AUX_COUNT" -> RecAuxCount(m, call)
      [] name = "REC_CREATE" -> RecCreate(m, call)
      [] name = "REC_DESTROY" -> RecDestroy(m, call)
      [] name = "REC_ENTER" -> RecEnter(m, call)
      [] name = "VERSION" -> Version(m, call)
      [] name = "FEATURES" -> Features(m, call)
      [] name = "HOST_READ" -> HostRead(m, call)
      [] name = "HOST_WRITE" -> HostWrite(m, call)
      [] name = "SECURE_DELEGATE" -> SecureTransition(m, call, "delegate")
      [] name = "SECURE_UNDELEGATE" -> SecureTransition(m, call, "undelegate")
      [] name \in {"REALM_READ", "REALM_WRITE"} -> RealmAccess(m, call)
      [] name = "REALM_ABORT" -> Abort(m, call, call.flags = 1)
      [] name = "IPA_STATE_SET" -> IpaStateSet(m, call)
      [] name = "IRQ" -> Irq(m, call)

\* @type: $machine => Set(Int);
RunningRecs(m) == {granule \in DOMAIN m.recs : IsRunning(m.recs[granule])}

\* How a call and its outcome appear in a trace.
(* @typeAlias: label = { action: Str, args: $call, result: $results, failed: Set(Str),
                         statuses: Set(Str), cpu: Str, setup: Bool };
   @type: ($call, $outcome) => $label;
*)
Label(call, outcome) ==
    [action |-> call.name, args |-> Given([call EXCEPT !.name = ""], NoCall),
     result |-> Given(outcome.results, NoResults), failed |-> FailedNames(outcome),
     statuses |-> {failure.status : failure \in outcome.failed}, cpu |-> "", setup |-> FALSE]
=============================================================================

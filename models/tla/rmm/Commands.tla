------------------------------- MODULE Commands -------------------------------
(* The meaning of every call. The model checker, the trace generator and the   *)
(* judge all ask Outcome, which a design may replace; see Rulings.tla.         *)
EXTENDS RealmCommands, RecCommands, DataCommands, RipasCommands, SharingCommands, RecEntry, RsiCommands,
        PsciCommands, Accesses

\* @type: ($machine, $call) => $outcome;
BaseOutcome(m, call) ==
    LET name == call.name IN
    CASE name = "RTT_READ_ENTRY" -> RttReadEntry(m, call)
      [] name = "RTT_CREATE" -> RttCreate(m, call)
      [] name = "RTT_DESTROY" -> RttDestroy(m, call)
      [] name = "RTT_INIT_RIPAS" -> RttInitRipas(m, call)
      [] name = "RTT_SET_RIPAS" -> RttSetRipas(m, call)
      [] name = "RTT_FOLD" -> RttFold(m, call)
      [] name = "RTT_MAP_UNPROTECTED" -> RttMapUnprotected(m, call)
      [] name = "RTT_UNMAP_UNPROTECTED" -> RttUnmapUnprotected(m, call)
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
      [] name = "PSCI_COMPLETE" -> PsciComplete(m, call)
      [] name = "VERSION" -> Version(m, call)
      [] name = "FEATURES" -> Features(m, call)
      [] name = "HOST_READ" -> HostRead(m, call)
      [] name = "HOST_WRITE" -> HostWrite(m, call)
      [] name = "SECURE_DELEGATE" -> SecureTransition(m, call, "delegate")
      [] name = "SECURE_UNDELEGATE" -> SecureTransition(m, call, "undelegate")
      [] name \in {"REALM_READ", "REALM_WRITE"} -> RealmAccess(m, call)
      [] name = "REALM_ABORT" -> Abort(m, call)
      [] name \in {"IRQ", "FIQ", "SERROR"} -> Stopped(m, call, name)
      [] name = "INSTRUCTION" -> RealmInstruction(m, call)
      [] name = "IPA_STATE_SET" -> IpaStateSet(m, call)
      [] name = "IPA_STATE_GET" -> IpaStateGet(m, call)
      [] name = "HOST_CALL" -> HostCall(m, call)
      [] name = "REALM_CONFIG" -> RealmConfig(m, call)
      [] name = "ATTESTATION_TOKEN_INIT" -> TokenInit(m, call)
      [] name = "ATTESTATION_TOKEN_CONTINUE" -> TokenContinue(m, call)
      [] name = "MEASUREMENT_READ" -> MeasurementRead(m, call)
      [] name = "MEASUREMENT_EXTEND" -> MeasurementExtend(m, call)
      [] name = "RSI_VERSION" -> RsiVersion(m, call)
      [] name = "RSI_FEATURES" -> RsiFeatures(m, call)
      [] name = "CPU_ON" -> CpuOn(m, call)
      [] name = "AFFINITY_INFO" -> AffinityInfo(m, call)
      [] name = "CPU_SUSPEND" -> CpuSuspend(m, call)
      [] name = "CPU_OFF" -> CpuOff(m, call)
      [] name \in {"SYSTEM_OFF", "SYSTEM_RESET"} -> SystemOff(m, call)
      [] name = "PSCI_VERSION" -> Status(m, "PSCI_1_1")
      [] name = "PSCI_FEATURES" -> PsciFeatures(m, call)
      [] name = "UNKNOWN_REALM_CALL" -> Status(m, "NOT_SUPPORTED")
      [] name = "OTHER_REALM_CALL" -> Done(Resumed, m)
      [] name = "UNKNOWN_CALL" -> Done([NoResults EXCEPT !.status = "NOT_SUPPORTED"], m)

\* @type: ($machine, $call) => $outcome;
Outcome(m, call) == BaseOutcome(m, call)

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

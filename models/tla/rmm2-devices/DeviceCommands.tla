---------------------------- MODULE DeviceCommands ----------------------------
(* The meaning of every call of 2.0 on a machine with devices. What is not named here is as in `rmm2`. *)
EXTENDS PdevCommands, StreamCommands, VdevCommands, DeviceMappings, Functions

PdevNames == {"PDEV_CREATE", "PDEV_COMMUNICATE", "PDEV_SET_PUBKEY", "PDEV_ABORT", "PDEV_STOP", "PDEV_DESTROY", "PDEV_GET_STATE"}
StreamNames == {"PDEV_STREAM_CONNECT", "PDEV_STREAM_DISCONNECT", "PDEV_STREAM_KEY_REFRESH", "PDEV_STREAM_KEY_PURGE", "PDEV_STREAM_COMPLETE"}
SmmuNames == {"PSMMU_ACTIVATE", "PSMMU_DEACTIVATE", "PSMMU_ST_L2_CREATE", "PSMMU_ST_L2_DESTROY"}
VdevNames == {"VDEV_CREATE", "VDEV_COMMUNICATE", "VDEV_LOCK", "VDEV_START", "VDEV_UNLOCK", "VDEV_GET_MEASUREMENTS",
              "VDEV_GET_INTERFACE_REPORT", "VDEV_ABORT", "VDEV_DESTROY", "VDEV_GET_STATE", "VDEV_COMPLETE"}
MappingNames == {"RTT_DEV_MAP", "RTT_DEV_UNMAP", "RTT_DEV_VALIDATE"}
DeviceHostNames == PdevNames \union StreamNames \union SmmuNames \union VdevNames \union MappingNames

\* @type: ($equipped, $deviceCall) => $outcome;
DeviceCommand(m, call) ==
    LET name == call.name IN
    CASE name = "PDEV_CREATE" -> PdevCreate(m, call)
      [] name = "PDEV_COMMUNICATE" -> PdevCommunicate(m, call)
      [] name = "PDEV_SET_PUBKEY" -> PdevSetPubkey(m, call)
      [] name = "PDEV_ABORT" -> PdevAbort(m, call)
      [] name = "PDEV_STOP" -> PdevStop(m, call)
      [] name = "PDEV_DESTROY" -> PdevDestroy(m, call)
      [] name = "PDEV_GET_STATE" -> PdevGetState(m, call)
      [] name = "PDEV_STREAM_CONNECT" -> StreamConnect(m, call)
      [] name = "PDEV_STREAM_DISCONNECT" -> StreamDisconnect(m, call)
      [] name = "PDEV_STREAM_KEY_REFRESH" -> StreamRekey(m, call, "KEY_REFRESH")
      [] name = "PDEV_STREAM_KEY_PURGE" -> StreamRekey(m, call, "KEY_PURGE")
      [] name = "PDEV_STREAM_COMPLETE" -> StreamComplete(m, call)
      [] name = "PSMMU_ACTIVATE" -> SmmuActivate(m, call)
      [] name = "PSMMU_DEACTIVATE" -> SmmuDeactivate(m, call)
      [] name = "PSMMU_ST_L2_CREATE" -> StreamTableCreate(m, call)
      [] name = "PSMMU_ST_L2_DESTROY" -> StreamTableDestroy(m, call)
      [] name = "VDEV_CREATE" -> VdevCreate(m, call)
      [] name = "VDEV_COMMUNICATE" -> VdevCommunicate(m, call)
      [] name = "VDEV_LOCK" -> VdevBegin(m, call, "LOCK", {"UNLOCKED"})
      [] name = "VDEV_START" -> VdevBegin(m, call, "START", {"LOCKED"})
      [] name = "VDEV_GET_MEASUREMENTS" -> VdevBegin(m, call, "MEASURE", DOMAIN VdevStates)
      [] name = "VDEV_GET_INTERFACE_REPORT" -> VdevBegin(m, call, "REPORT", {"LOCKED", "STARTED"})
      [] name = "VDEV_UNLOCK" -> VdevUnlock(m, call)
      [] name = "VDEV_ABORT" -> VdevAbort(m, call)
      [] name = "VDEV_DESTROY" -> VdevDestroy(m, call)
      [] name = "VDEV_GET_STATE" -> VdevGetState(m, call)
      [] name = "VDEV_COMPLETE" -> VdevComplete(m, call)
      [] name = "RTT_DEV_MAP" -> DeviceMap(m, call)
      [] name = "RTT_DEV_UNMAP" -> DeviceUnmap(m, call)
      [] name = "RTT_DEV_VALIDATE" -> DeviceValidate(m, call)

\* In place of Outcome.
\* @type: ($equipped, $deviceCall) => $outcome;
DeviceOutcome(m, call) ==
    LET name == call.name IN
    IF name \in DeviceHostNames THEN DeviceCommand(m, call)
    ELSE
    CASE name \in DeviceRealmNames -> DeviceCall(m, call)
      [] name = "REC_ENTER" /\ call.rec.granule \in DOMAIN m.devices.requests -> RecEnterWithRequest(m, call)
      [] name = "DEVICE_MESSAGE" -> Delivered(m, call)
      [] name = "FUNCTION_RESET" -> FunctionReset(m, call)
      [] name \in DmaNames \union RogueNames -> Dma(m, call)
      [] name \in {"HOST_READ", "HOST_WRITE"} /\ IsDeviceMemory(call.granule) /\ Accessible(m, call.granule, "ns") ->
            Accessed(m, call.granule, "ns", name = "HOST_WRITE", call.word)
      [] name \in {"REALM_READ", "REALM_WRITE"} /\ ToDevices(m, call) # {} -> RealmAccessToDevice(m, call)
      [] OTHER -> BaseOutcome(m, call)

\* What a Realm has accepted goes with it.
\* @type: ($equipped, Int) => $equipped;
WithoutRealm(m, rd) ==
    LET functions == m.devices.functions IN
    [m EXCEPT !.devices.allowed = @ \ {rd},
              !.devices.functions = TLCEval([id \in DOMAIN functions |->
                                       [functions[id] EXCEPT !.dma = @ \ {rd}, !.pages = {page \in @ : page.rd # rd}]])]

\* In place of Unhindered.
\* @type: ($equipped, $rmm, $deviceCall) => $attempt;
DeviceAttempt(m, rmm, call) ==
    LET name == call.name
        rd == call.rd.granule
        attempt == IF name \in Delegations /\ IsDeviceMemory(call.granule) THEN DeviceDelegation(m, rmm, call)
                   ELSE IF name \in NamesOf2 THEN WithoutDevices(m, rmm, call)
                   ELSE Attempted(IF name = "RTT_DEV_MAP" /\ rd \in DOMAIN m.realms /\ InRange(Stage2(m, call), call.ipa)
                                  THEN [call EXCEPT !.size = Span(Greatest({FirstBlockLevel, WalkFor(m, call).level}))] ELSE call,
                                  DeviceOutcome(m, call), rmm)
        next == attempt.outcome.next
        hasVdev == On("vdevs_keep_realm_live") /\ \E vdev \in Values(m.devices.vdevs) : vdev.rd = rd
    IN  IF name = "REALM_DESTROY" /\ RdFailures(m, call.rd, "RD") = {} /\ hasVdev
        THEN Attempted(call, AlsoUnless(m, attempt.outcome, Fails(TRUE, "realm_live", "ERROR_REALM", 0)), rmm)
        ELSE IF attempt.outcome.failed # {} THEN attempt
        ELSE [attempt EXCEPT !.outcome.next =
                 CASE name = "REALM_CREATE" /\ ArgumentsOf(call).flag -> [next EXCEPT !.devices.allowed = @ \union {rd}]
                   [] name = "REALM_DESTROY" -> WithoutRealm(next, rd)
                   [] name = "REC_DESTROY" -> WithoutRequest(next, call.rec.granule)
                   [] OTHER -> WithSmmuTold(m, call, next)]
===============================================================================

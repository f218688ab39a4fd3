---------------------------- MODULE DeviceLatitude ----------------------------
(* Which device commands may be stateful, and the refusals that the draft leaves to a firmware. *)
EXTENDS DeviceAnswers

DeviceMaps == {"RTT_DEV_MAP"}
DeviceUnmaps == {"RTT_DEV_UNMAP"}
DeviceCreators == {"PDEV_CREATE", "VDEV_CREATE", "PSMMU_ACTIVATE", "PSMMU_ST_L2_CREATE"}
DeviceDestroyers == {"PDEV_DESTROY", "VDEV_DESTROY", "PSMMU_DEACTIVATE", "PSMMU_ST_L2_DESTROY"}
DeviceNames == DeviceHostNames \union DeviceRealmNames \union AgentNames

\* In place of Repaired: a firmware is held to the draft, and may take any repair.
\* @type: ($call, Str) => Bool;
IsWithCare(call, repair) == call.latitude = "with care"

\* An SMMU and its tables own what was donated for them, and have numbers that no granule has.
\* @type: $deviceCall => Int;
DeviceHead(call) ==
    LET table == IF call.name \in {"PSMMU_ACTIVATE", "PSMMU_DEACTIVATE"} THEN 0 ELSE 1 + call.device.id \div Bus.tableSize IN
    IF call.name \in SmmuNames THEN -(10 + call.device.smmu * 2 ^ 25 + table)
    ELSE IF call.name \in DeviceCreators \union DeviceDestroyers THEN call.granule.granule ELSE NoGranule

\* An operation on an SMMU or a VDEV may have the stream table in an intermediate state.
\* @type: ($call, $call) => Bool;
ShareStreamTable(theirs, mine) ==
    /\ {theirs.name, mine.name} \subseteq SmmuNames \union {"VDEV_CREATE", "VDEV_DESTROY"}
    /\ {theirs.name, mine.name} \intersect SmmuNames # {}

\* One device has one transaction at a time (A9.5.3), so BUSY may last.
\* @type: ($judged2, $call) => Bool;
WaitsForDevice(j, call) ==
    /\ call.name \in {"PDEV_COMMUNICATE", "VDEV_COMMUNICATE"}
    /\ \E objects \in {j.machine.devices.pdevs, j.machine.devices.vdevs} :
           \E g \in DOMAIN objects \ {call.granule.granule} : objects[g].channel # "IDLE" \/ objects[g].op # ""

\* Further reasons for which a careful firmware may refuse, with either status.
\* @type: ($equipped, $deviceCall) => Bool;
MayDecline(m, call) ==
    LET name == call.name
        g == call.granule.granule
        params == call.device
        pdevs == m.devices.pdevs
        vdevs == m.devices.vdevs
        Rivals(pdev) == {other \in DOMAIN pdevs \ {g} : pdevs[other].id = pdev.id \/ Overlap({pdevs[other].requesters}, {pdev.requesters})}
        IsUnsettled(vdev) == vdev.state \notin {"LOCKED", "STARTED"} \/ vdev.channel # "IDLE"
    IN
    CASE name = "PDEV_CREATE" -> Rivals(params) # {}
      [] name = "PDEV_STOP" /\ g \in DOMAIN pdevs -> HasStream(m, g) \/ pdevs[g].state = "STOPPED"
      [] name = "PDEV_STREAM_CONNECT" /\ g \in DOMAIN pdevs -> Rivals(pdevs[g]) # {} \/ (call.target.granule \in DOMAIN pdevs /\ HasStream(m, call.target.granule))
      [] name = "PDEV_STREAM_DISCONNECT" -> \E each \in {g, call.target.granule} \intersect DOMAIN pdevs : pdevs[each].op # ""
      [] name = "PDEV_DESTROY" /\ g \in DOMAIN pdevs -> pdevs[g].channel # "IDLE"
      [] name = "VDEV_CREATE" /\ call.target.granule \in DOMAIN pdevs ->
            \/ Cardinality(VdevsOf(m, call.target.granule)) >= 2 ^ Offered("max_vdevs_order") - 1
            \/ pdevs[call.target.granule].op # "" \/ pdevs[call.target.granule].channel # "IDLE"
            \/ \E each \in DOMAIN m.states : m.states[each] = "DEV" /\ IsInAny(params.ranges, each)
      [] name = "VDEV_COMMUNICATE" /\ g \in DOMAIN vdevs -> vdevs[g].channel = "ERROR"
      [] name = "VDEV_DESTROY" /\ g \in DOMAIN vdevs -> vdevs[g].channel # "IDLE" /\ vdevs[g].state # "NEW"
      [] name = "RTT_DEV_MAP" /\ call.target.granule \in DOMAIN vdevs -> IsUnsettled(vdevs[call.target.granule])
      \* The Host has chosen the VDEV's ranges, and the interface report may have others.
      [] name = "RTT_DEV_VALIDATE" /\ IsAt(m, call, "mapping") /\ RequestOf(m, call).vdev \in DOMAIN vdevs ->
            LET asked == RequestOf(m, call).call
                wanted == From(asked.granule.granule, asked.granule.granule + asked.top.page - asked.ipa.page)
                id == vdevs[RequestOf(m, call).vdev].function
            IN  id \notin DOMAIN Bus.functions \/ ~AreWithin({wanted}, {Bus.functions[id]})
      [] OTHER -> FALSE

\* B4.5.71.2 refuses the whole of a range that has one wrong entry.
\* @type: ($judged2, $deviceCall) => Set($failure);
ValidationOptions(j, call) ==
    LET outcome == DeviceValidate(j.machine, call) IN
    IF outcome.failed # {} THEN {} ELSE Rtt(Before(outcome.results.top, call.top), "linear_map", WalkFor(j.machine, call).level)

\* The manifest of `rmm2` has each one's section.
\* @type: ($judged2, $deviceCall, Set(Str)) => Set($option);
DeviceDepartures(j, call, failed) ==
    LET vdevs == j.machine.devices.vdevs
        isInError == call.name = "VDEV_DESTROY" /\ call.granule.granule \in DOMAIN vdevs /\ vdevs[call.granule.granule].state = "ERROR"
    IN  MayUnder("device_error_for_input", UNION {Device(TRUE, name) : name \in failed \intersect {"vdev_realm", "psmmu_st_l2", "tdi_id_free"}})
        \union MayUnder("device_error_for_busy", Device(WaitsForDevice(j, call), "busy"))
        \union MayUnder("destroy_needs_unlock", Device(isInError, "vdev_state"))
        \union MayUnder("no_key_purge", Fails(call.name = "PDEV_STREAM_KEY_PURGE", "absent", "ERROR_NOT_SUPPORTED", 0))

\* In place of AddedOptions. `failed` are the conditions that hold.
\* @type: ($judged2, Str, $course, Set(Str)) => Set($option);
DeviceOptions(j, own, course, failed) ==
    LET m == j.machine
        call == course.call
        name == call.name
        careful == FailedNames(NextAttempt(j, own, [course EXCEPT !.call.latitude = "with care"]).outcome) \ failed
        isHalfDone == \E handle \in DOMAIN j.pending \ {own} : ShareStreamTable(j.pending[handle].task.call, call)
        isEnded == call.rd.granule \in DOMAIN m.realms /\ RealmOf(m, call).state \notin {"NEW", "ACTIVE"}
        Declining(holds, why) == Input(holds, why) \union Device(holds, why)
    \* For a device's entry under RTT_DATA_UNMAP, B4.5.67.2 has no condition, and A5.3.3.3 has ERROR_INPUT.
    IN  May(Input(IsDeviceMemory(call.buffer), "params_pas") \union Input(name = "RTT_DATA_UNMAP" /\ "rtte_state" \in failed, "rtte_state"))
        \union IF name \notin DeviceHostNames THEN {}
               ELSE May(Declining(name \notin RangeNames /\ call.device.odd, "reserved")
                        \union Fails(name = "PDEV_CREATE" /\ call.device.odd, "flags_supp", "ERROR_NOT_SUPPORTED", 0)
                        \union Declining(isHalfDone \/ MayDecline(m, call), "with_care") \union UNION {Declining(TRUE, why) : why \in careful}
                        \union Fails(name = "VDEV_DESTROY" /\ careful # {}, "gran_mapped", "ERROR_GRANULE", 0)
                        \union Fails(name = "VDEV_CREATE" /\ isEnded, "realm_state", "ERROR_REALM", 0)
                        \* The draft has no condition for a stream's type.
                        \union Fails(name = "PDEV_STREAM_CONNECT" /\ call.device.category = "other", "feat", "ERROR_NOT_SUPPORTED", 0)
                        \union IF name = "RTT_DEV_VALIDATE" THEN ValidationOptions(j, call) ELSE {})
                    \union DeviceDepartures(j, call, failed)

MostRounds == 8

\* In place of AddedDoubt.
\* @type: ($judged2, $task) => Str;
DeviceDoubt(j, task) ==
    LET name == task.call.name
        calls == IF name \in {"PDEV_CREATE", "PDEV_STREAM_CONNECT"} /\ (Says(task, "SUCCESS") \/ Says(task, "INCOMPLETE")) THEN DeviceCallsOf(j, task) ELSE {}
    IN  IF \E call \in calls : call.device.category = "other" /\ call.device.flaws = {}
        THEN "it makes a device or a stream of a kind that is not modelled"
        ELSE IF \E call \in calls : name = "PDEV_CREATE" /\ call.fetched /\ Param(j.machine, call, "routing_id") # Zero.value
        THEN "it names a second PCIe segment, which is not modelled"
        ELSE IF name = "PDEV_STREAM_CONNECT" /\ calls # {} /\ Reply(task, "r1") = "" THEN "its answer leaves out the stream's handle"
        ELSE IF name = "VDEV_UNLOCK" /\ Says(task, "SUCCESS") /\ Offered("unlock_refreshes_keys") = 1
        THEN "the firmware refreshes keys at an unlock, which is not modelled"
        ELSE IF /\ name \in {"PDEV_COMMUNICATE", "VDEV_COMMUNICATE"} /\ Get(j.machine.heard, task.call.granule.granule, 0) >= MostRounds
                /\ \E objects \in {j.machine.devices.pdevs, j.machine.devices.vdevs} :
                       \E g \in DOMAIN objects \intersect {task.call.granule.granule} : objects[g].channel = "ACTIVE" /\ objects[g].op \notin StreamOps
        THEN "its operation goes on and on, though the device has answered"
        ELSE ""
===============================================================================

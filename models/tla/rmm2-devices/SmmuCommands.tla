----------------------------- MODULE SmmuCommands -----------------------------
(* The physical SMMU: its tables, the entries that let DMA through, and what its caches keep. *)
EXTENDS DeviceState

\* @type: (Int, Int) => { smmu: Int, first: Int };
TableFor(smmu, id) == [smmu |-> smmu, first |-> id - (id % Bus.tableSize)]

\* @type: ($equipped, $deviceCall, Bool) => Set($failure);
SmmuFailures(m, call, active) ==
    Then(Input(call.device.smmu = 0, "psmmu_valid"), Input((call.device.smmu \in m.devices.smmus) # active, "psmmu_state"))

\* B4.5.39
\* @type: ($equipped, $deviceCall) => $outcome;
SmmuActivate(m, call) ==
    Unless(m, SmmuFailures(m, call, FALSE) \union Then(BufferFailures(m, call), ParamsFailures(call)), NoResults,
           [m EXCEPT !.devices.smmus = @ \union {call.device.smmu}])

\* B4.5.40
\* @type: ($equipped, $deviceCall) => $outcome;
SmmuDeactivate(m, call) ==
    Unless(m, SmmuFailures(m, call, TRUE) \union Input(\E table \in m.devices.tables : table.smmu = call.device.smmu, "psmmu_live"), NoResults,
           [m EXCEPT !.devices.smmus = @ \ {call.device.smmu}])

\* @type: ($equipped, $deviceCall, Bool) => Set($failure);
TableFailures(m, call, present) ==
    LET id == call.device.id IN
    Then(Input(call.device.smmu = 0, "psmmu_valid"),
         Then(Input(id \notin 0..(Bus.streams[call.device.smmu] - 1), "sid_bound"),
              Input(id % Bus.tableSize # 0, "sid_align") \union Input((TableFor(call.device.smmu, id) \in m.devices.tables) # present, "st_entry")))

\* B4.5.43
\* @type: ($equipped, $deviceCall) => $outcome;
StreamTableCreate(m, call) ==
    Unless(m, SmmuFailures(m, call, TRUE) \union TableFailures(m, call, FALSE), NoResults,
           [m EXCEPT !.devices.tables = @ \union {TableFor(call.device.smmu, call.device.id)}])

\* B4.5.44
\* @type: ($equipped, $deviceCall) => $outcome;
StreamTableDestroy(m, call) ==
    LET table == TableFor(call.device.smmu, call.device.id)
        isLive == \E vdev \in Values(m.devices.vdevs) : TableFor(m.devices.pdevs[vdev.pdev].smmu, vdev.function) = table
    IN  Unless(m, Then(TableFailures(m, call, TRUE), Input(isLive, "l2st_live")), NoResults, [m EXCEPT !.devices.tables = @ \ {table}])

-------------------------------------------------------------------------------

\* @type: ($equipped, $vdev) => $equipped;
WithDmaOn(m, vdev) == [m EXCEPT !.devices.entries = Put(@, vdev.function, [rd |-> vdev.rd, stage2 |-> m.realms[vdev.rd].stage2])]

\* @type: ($equipped, $vdev) => $equipped;
WithDmaOff(m, vdev) ==
    LET id == vdev.function IN
    IF id \notin DOMAIN m.devices.entries THEN m
    ELSE [m EXCEPT !.devices.entries = Drop(@, id),
                   !.devices.staleEntries = IF On("invalidate_stream_entry") THEN @ ELSE Put(@, id, m.devices.entries[id])]

\* A call has made `next` of `m`. The SMMU keeps what the tables had at the call's address, unless it is told.
\* @type: ($equipped, $call, $equipped) => $equipped;
WithSmmuTold(m, call, next) ==
    LET stage2 == RealmOf(m, call).stage2
        walk == LeafWalk(m, stage2, call.ipa)
        isTold == On("invalidate_smmu_tlb")
                  /\ (On("invalidate_smmu_tlb_while_off") \/ \E entry \in Values(m.devices.entries) : entry.rd = call.rd.granule)
    IN  IF isTold \/ call.rd.granule \notin DOMAIN m.realms \/ call.ipa = NoIpa THEN next
        ELSE IF ~InRange(stage2, call.ipa) \/ ~IsUsable(walk.entry) \/ IsUsable(LeafWalk(next, stage2, call.ipa).entry) THEN next
        ELSE [next EXCEPT !.devices.stalePages = @ \union {[vmid |-> stage2.vmid, ipa |-> Floor(call.ipa, walk.level), entry |-> walk.entry]}]
===============================================================================

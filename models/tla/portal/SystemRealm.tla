------------------------------ MODULE SystemRealm ------------------------------
(* The System Realm (4.4), which alone programs the SMMU. It runs only when the  *)
(* Host lets it, so anything may happen between two of its steps.                *)
EXTENDS PortalHardware

\* @type: $soc => Bool;
SystemRuns(m) == m.system # Nobody /\ Runs(m, m.system) /\ m.realms[m.system].genuine

\* The pages of all I/O page tables. In the repaired design the RMM reads it too.
\* @type: $soc => Set({ vmid: Int, page: Str });
ReverseMap(m) ==
    {[vmid |-> e.vmid, page |-> e.page] : e \in m.dma}
    \union IF Repair("reserve_at_check") THEN m.checked ELSE {}

\* @type: ($soc, Str) => Bool;
MappedForDma(m, page) == \E e \in ReverseMap(m) : e.page = page

\* @type: ($soc, Int) => Set(Str);
QueueFailures(m, vmid) == When(Len(QueueOf(m, vmid)) >= QueueLength, "queue_full")

\* @type: ($soc, Int, $request) => $soc;
Queued(m, vmid, c) ==
    [m EXCEPT !.queues = Put(@, vmid, Append(QueueOf(m, vmid), [device |-> c.device, page |-> c.page]))]

\* @type: ($soc, Int) => $soc;
Dequeued(m, vmid) == [m EXCEPT !.queues = PutUnless(@, vmid, Tail(QueueOf(m, vmid)), <<>>), !.checked = {}]

\* A Realm stores to the oldest entry of its queue.
\* @type: ($soc, $request) => $answer;
WriteQueue(m, c) ==
    LET vmid == m.realms[c.realm].vmid
        queue == QueueOf(m, vmid)
    IN  Unless(m, When(On("private_queue"), "fault"),
               [m EXCEPT !.queues = Put(@, vmid, <<[Head(queue) EXCEPT !.page = c.page]>> \o Tail(queue))])

\* A request that is refused leaves its queue.
\* @type: ($soc, $request) => $answer;
CheckRequest(m, c) ==
    LET page == Head(QueueOf(m, c.vmid)).page
        owned == IsRegion(m, page) /\ m.granules[page].vmid = c.vmid
        failed ==
            When(On("check_region_owner") /\ c.vmid # HostVmid /\ ~owned, "not_owner")
            \union When(On("check_host_mappings") /\ c.vmid = HostVmid /\ IsRegion(m, page), "region")
            \union When(On("reverse_map") /\ \E e \in ReverseMap(m) : e.page = page /\ e.vmid # c.vmid,
                        "mapped_elsewhere")
    IN  [failed |-> failed,
         next |-> IF failed = {} THEN [m EXCEPT !.checked = {[vmid |-> c.vmid, page |-> page]}]
                  ELSE Dequeued(m, c.vmid)]

\* @type: ($soc, Int) => $soc;
Mapped(m, vmid) ==
    LET request == Head(QueueOf(m, vmid)) IN
    [Dequeued(m, vmid) EXCEPT !.dma = @ \union {[vmid |-> vmid, device |-> request.device, page |-> request.page]}]

\* The Host may have any page unmapped: denial of service is out of scope (3.3).
\* @type: ($soc, $request) => $answer;
Unmap(m, c) ==
    LET entries == {e \in m.dma : e.page = c.page}
        removed == [m EXCEPT !.dma = @ \ entries]
    IN  Unless(m, When(entries = {}, "unmapped"),
               IF Repair("invalidate_dma_on_unmap") THEN LandedOn(removed, c.page)
               ELSE [removed EXCEPT !.staleDma = @ \union entries])

\* The Host asks for a stream without stage 2, as its own driver would set one up.
\* @type: ($soc, $request) => $answer;
BypassStream(m, c) ==
    Unless(m, When(Repair("no_bypass_streams"), "bypass")
              \union When(AssignmentOf(m, c.device).state # "FREE", "assigned"),
           WithStream(m, c.device, [valid |-> TRUE, table |-> Bypass]))

-------------------------------------------------------------------------------
(* Its part in handing a device over (4.6, steps 6 and 7). *)

\* @type: (Bool, Str) => Seq(Str);
StepIf(wanted, step) == IF wanted THEN <<step>> ELSE <<>>

Handover ==
       StepIf(~On("wait_for_smmu"), "RSI_DEV_MNG_DONE")
    \o StepIf(Repair("break_stream_first"), "STREAM_BREAK")
    \o StepIf(Repair("invalidate_stream") \/ Repair("drain_dma"), "SMMU_SYNC")
    \o StepIf(Repair("reset_device"), "DEVICE_RESET")
    \o <<"STREAM_SWITCH">>
    \o StepIf(On("wait_for_smmu"), "RSI_DEV_MNG_DONE")

\* @type: ($soc, Str, Str) => Bool;
IsDue(m, device, step) == SystemRuns(m) /\ device \in DOMAIN m.handovers /\ Head(m.handovers[device]) = step

\* @type: ($soc, Str) => $soc;
Advanced(m, device) == [m EXCEPT !.handovers = PutUnless(@, device, Tail(m.handovers[device]), <<>>)]

\* @type: ($soc, Str) => $soc;
StreamBroken(m, device) == WithStream(m, device, [StreamOf(m, device) EXCEPT !.valid = FALSE])

\* @type: ($soc, Str) => $soc;
Synced(m, device) ==
    LET drained == IF Repair("drain_dma") THEN Landed(m, device) ELSE m IN
    IF Repair("invalidate_stream") THEN [drained EXCEPT !.staleStreams = Invalidate(@, {device})] ELSE drained

\* A reset does not recall a transaction that has left the device.
\* @type: ($soc, Str) => $soc;
DeviceReset(m, device) == Stored([m EXCEPT !.jobs = Drop(@, device)], device, Zero)

\* It reads the owner as late as it can.
\* @type: ($soc, Str) => $soc;
StreamSwitched(m, device) ==
    LET a == AssignmentOf(m, device)
        kept == a.holder # HostVmid /\ ~On("switch_io_table")
    IN  WithStream(m, device, [valid |-> TRUE, table |-> IF kept THEN StreamOf(m, device).table ELSE a.owner])
=============================================================================

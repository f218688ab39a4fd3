----------------------------- MODULE PortalDevices -----------------------------
(* The RMM's calls that attach a device (4.4) and reassign it (4.6).             *)
(* In a device's record, `owner` is the paper's: the VMID that it is going to.   *)
(* `holder` is the VMID that it comes from, until the transfer is complete.      *)
EXTENDS PortalRealms

\* @type: ($soc, Str, $assignment) => $soc;
Assigned(m, device, assignment) == [m EXCEPT !.assignments = PutUnless(@, device, assignment, Free)]

\* @type: ($soc, Str) => Bool;
IsTaken(m, device) == IF device = "smmu" THEN m.system # Nobody ELSE AssignmentOf(m, device).state # "FREE"

\* RSI_ATTACH_DEV exits to the Host, which has to give up the device.
\* @type: ($soc, $request) => $answer;
AskToAttach(m, c) ==
    LET tenant == m.realms[c.realm] IN
    Unless(m, When(IsTaken(m, c.device), "taken")
              \union When(c.device = "smmu" /\ On("measure_system_realm") /\ ~tenant.genuine, "measurement")
              \union When(c.device # "smmu" /\ ~tenant.queue, "no_queue"),
           [Exited(m, c.realm) EXCEPT !.realms = Put(@, c.realm, [tenant EXCEPT !.wants = c.device])])

\* @type: ($soc, Str) => Set(Str);
ClaimFailures(m, page) ==
    IF page \in DOMAIN m.granules \/ GpiIn(m, "normal", page) # "ns" THEN {"granule_state"}
    ELSE RegionFailures(m, page)

\* @type: ($soc, Int, Str) => $soc;
SmmuAttached(m, realm, page) ==
    LET vmid == m.realms[realm].vmid
        registers == WithProtected(AsRegion(m, page, vmid), realm, page, "ns")
        tables == IF On("tables_in_region")
                  THEN WithProtected(AsRegion(registers, "tables", vmid), realm, "tables", "ns") ELSE registers
        cached == IF Forged(tables, {"smmu", "tables"}) /\ ~Repair("invalidate_smmu_on_attach") THEN Devices ELSE {}
        built == [Stored(tables, "tables", Zero) EXCEPT !.system = realm, !.staleStreams = Outdate(@, cached, Bypass)]
    IN  IF Repair("reset_smmu_on_attach") THEN Stored(built, page, Zero) ELSE built

\* The RMM interrupts the System Realm, which then takes the steps of Handover.
\* @type: ($soc, Str, $assignment) => $soc;
Detached(m, device, assignment) ==
    [Assigned(m, device, [assignment EXCEPT !.state = "DETACHED"]) EXCEPT !.handovers = Put(@, device, Handover)]

\* RMI_ATTACH_DEV. A first attachment is taken to wait for the System Realm as a transfer does.
\* @type: ($soc, $request) => $answer;
Attach(m, c) ==
    LET tenant == m.realms[c.realm]
        served == [m EXCEPT !.realms = Put(@, c.realm, [tenant EXCEPT !.wants = ""])]
        isSmmu == tenant.wants = "smmu"
        fixed == On(IF isSmmu THEN "fixed_smmu_address" ELSE "fixed_device_address")
    IN  IF tenant.wants = "" THEN Unless(m, {"not_asked"}, m) ELSE
        Unless(m, When(fixed /\ c.page # tenant.wants, "address") \union When(IsTaken(m, tenant.wants), "taken")
                  \union ClaimFailures(m, c.page) \union (IF isSmmu THEN ClaimFailures(m, "tables") ELSE {}),
               IF isSmmu THEN SmmuAttached(served, c.realm, c.page)
               ELSE [Detached(AsRegion(served, c.page, Nobody), tenant.wants,
                              [Free EXCEPT !.owner = tenant.vmid, !.mmio = c.page])
                        EXCEPT !.waiting = @ \union {[realm |-> c.realm, device |-> tenant.wants]}])

\* RSI_DEV_MNG from the Realm that wants the device (steps 1 and 2). Any Realm may ask.
\* @type: ($soc, $request) => $answer;
RequestDevice(m, c) ==
    LET a == AssignmentOf(m, c.device)
        tenant == m.realms[c.realm]
    IN  Unless(m, When(~tenant.queue, "no_queue") \union When(a.state = "FREE", "free")
                  \union When(a.holder = tenant.vmid, "holder")
                  \union When(On("one_transfer_at_a_time") /\ a.state \in {"TRANSITION", "DETACHED"}, "busy"),
               [Assigned(m, c.device, [a EXCEPT !.owner = tenant.vmid,
                                                !.state = IF @ = "OCCUPIED" THEN "TRANSITION" ELSE @])
                   EXCEPT !.waiting = @ \union {[realm |-> c.realm, device |-> c.device]}])

\* What RMI_REC_ENTER tells a Realm to give up (step 3).
\* @type: ($soc, Int) => Set(Str);
DevicesWanted(m, realm) ==
    {d \in DOMAIN m.assignments : m.assignments[d].state = "TRANSITION"
                                  /\ m.assignments[d].holder = m.realms[realm].vmid}

\* Step 5, for the Realm with this VMID.
\* @type: ($soc, Str, Int, Int) => $soc;
TakenFrom(m, device, vmid, owner) ==
    LET a == AssignmentOf(m, device)
        entries == {e \in m.stage2 : /\ On("unmap_previous_owner") /\ e.realm \in RealmsWith(m, vmid)
                                     /\ e.page = a.mmio /\ e.via = "protected"}
        cached == When(entries # {} /\ ~On("invalidate_mmio_mapping"), [vmid |-> vmid, page |-> a.mmio])
    IN  [Detached(m, device, [a EXCEPT !.owner = owner]) EXCEPT
            !.stage2 = @ \ entries,
            !.staleStage2 = Outdate(@, cached, "ns"),
            !.logged = @ \ [realm : RealmsWith(m, vmid), device : {device}],
            !.promised = Drop(@, a.mmio)]

\* @type: $assignment => Set(Str);
DetachFailures(a) == When(a.state \notin {"OCCUPIED", "TRANSITION"}, "state")

\* RSI_DEV_MNG from the Realm that lets go (step 4). If nobody has asked, the Host is next.
\* @type: ($soc, $request) => $answer;
DetachDevice(m, c) ==
    LET a == AssignmentOf(m, c.device)
        vmid == m.realms[c.realm].vmid
    IN  Unless(m, DetachFailures(a) \union When(On("only_holder_detaches") /\ vmid # a.holder, "not_holder"),
               TakenFrom(m, c.device, vmid, IF a.state = "TRANSITION" THEN a.owner ELSE HostVmid))

\* The Host takes a device back, as 4.6 says that it can. A pending request is void.
\* @type: ($soc, $request) => $answer;
ReclaimDevice(m, c) ==
    LET a == AssignmentOf(m, c.device) IN
    Unless(m, DetachFailures(a),
           [TakenFrom(m, c.device, a.holder, HostVmid) EXCEPT !.waiting = {t \in @ : t.device # c.device}])

\* Step 8.
\* @type: ($soc, Str) => $soc;
Granted(m, device) ==
    LET a == AssignmentOf(m, device)
        occupied == Assigned(m, device, [a EXCEPT !.state = "OCCUPIED", !.holder = a.owner])
        realm == CHOOSE r \in RealmsWith(m, a.owner) : TRUE
        tenure == [realm |-> realm, device |-> device]
    IN  CASE a.owner = HostVmid -> Assigned(Returned(m, a.mmio), device, Free)
          [] a.owner # HostVmid /\ RealmsWith(m, a.owner) = {} -> occupied
          [] OTHER -> [Promised(WithProtected(occupied, realm, a.mmio, "ns"), a.mmio, realm, Zero) EXCEPT
                          !.logged = @ \union When(On("log_owner_changes"), tenure),
                          !.waiting = @ \ {tenure}]

\* RSI_DEV_MNG to say that the SMMU is ready (step 7).
\* @type: ($soc, $request) => $answer;
CompleteTransfer(m, c) ==
    Unless(m, When(AssignmentOf(m, c.device).state # "DETACHED", "state")
              \union When(On("only_system_realm_completes") /\ c.realm # m.system, "not_system_realm"),
           Granted(m, c.device))
=============================================================================

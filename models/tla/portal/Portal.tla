-------------------------------- MODULE Portal --------------------------------
(* Every step of PORTAL as a request with one answer. The attacker is the Host, *)
(* the Secure world, any device that they drive, and every Realm but a genuine  *)
(* System Realm.                                                                *)
EXTENDS PortalDevices

HandoverSteps == {"STREAM_BREAK", "SMMU_SYNC", "DEVICE_RESET", "STREAM_SWITCH"}

\* Whether the actor is there to make the request. What it is answered is for Outcome to say.
\* @type: ($soc, $request) => Bool;
Possible(m, c) ==
    LET live == c.realm \in DOMAIN m.realms
        tenantRuns == Runs(m, c.realm) /\ ~m.realms[c.realm].genuine
    IN
    CASE c.name \in {"READ", "WRITE", "SUBMIT"} -> c.via \in ViasOf(m, c.agent)
      [] c.name = "DMA_ISSUE" -> c.device \in DOMAIN m.jobs \ DOMAIN m.flights
      [] c.name = "DMA_LAND" -> c.device \in DOMAIN m.flights
      [] c.name = "REALM_CREATE" -> c.realm \notin m.created
      [] c.name \in {"REALM_DESTROY", "RMI_CREATE_Q", "RMI_ATTACH_DEV", "DATA_CREATE",
                     "MAP_UNPROTECTED", "UNMAP_UNPROTECTED"} -> live
      [] c.name = "REC_ENTER" -> live /\ CoreOf(m, c.realm).world = "host"
      [] c.name \in {"REC_EXIT", "SECURE_INTERRUPT"} -> Runs(m, c.realm)
      [] c.name = "SECURE_RETURN" -> CoreOf(m, c.realm).world = "secure"
      [] c.name = "RSI_ATTACH_DEV" -> tenantRuns \/ (Runs(m, c.realm) /\ c.device = "smmu")
      [] c.name \in {"RSI_SET_PORTAL", "RSI_MAP_REQUEST", "RSI_DEV_MNG_ATTACH", "RSI_DEV_MNG_DETACH"} -> tenantRuns
      [] c.name = "QUEUE_WRITE" -> tenantRuns /\ m.realms[c.realm].queue /\ QueueOf(m, m.realms[c.realm].vmid) # <<>>
      [] c.name = "RSI_DEV_MNG_DONE" -> tenantRuns \/ (c.realm = m.system /\ IsDue(m, c.device, c.name))
      [] c.name \in HandoverSteps -> IsDue(m, c.device, c.name)
      [] c.name = "SYSTEM_CHECK" -> SystemRuns(m) /\ m.checked = {} /\ c.vmid \in DOMAIN m.queues
      [] c.name = "SYSTEM_MAP" -> SystemRuns(m) /\ \E e \in m.checked : e.vmid = c.vmid
      [] c.name \in {"HOST_UNMAP", "HOST_BYPASS"} -> SystemRuns(m)
      [] c.name = "HOST_MAP" -> m.system # Nobody
      [] OTHER -> TRUE

\* @type: $soc => $answer;
Always(next) == [failed |-> {}, next |-> next]

\* @type: ($soc, $request, Str) => $answer;
SecureMove(m, c, direction) ==
    IF c.page \in Pages THEN Moved(m, c.page, "secure", direction) ELSE Unless(m, {"not_memory"}, m)

\* @type: ($soc, $request) => $answer;
BaseOutcome(m, c) ==
    CASE c.name = "READ" -> Unless(m, AccessFailures(m, c), m)
      [] c.name = "WRITE" -> Write(m, c)
      [] c.name = "SUBMIT" -> Submit(m, c)
      [] c.name = "DMA_ISSUE" -> IssueDma(m, c)
      [] c.name = "DMA_LAND" -> Always(Landed(m, c.device))
      [] c.name = "REALM_CREATE" -> CreateRealm(m, c)
      [] c.name = "REALM_DESTROY" -> DestroyRealm(m, c)
      [] c.name = "RMI_CREATE_Q" -> CreateQueue(m, c)
      [] c.name = "REC_ENTER" -> EnterRealm(m, c)
      [] c.name = "REC_EXIT" -> Always(Exited(m, c.realm))
      [] c.name = "SECURE_INTERRUPT" -> Always(Preempted(m, c.realm))
      [] c.name = "SECURE_RETURN" -> Always(Resumed(m, c.realm))
      [] c.name = "SECURE_DELEGATE" -> SecureMove(m, c, "delegate")
      [] c.name = "SECURE_UNDELEGATE" -> SecureMove(m, c, "undelegate")
      [] c.name = "DATA_CREATE" -> CreateData(m, c)
      [] c.name = "DATA_DESTROY" -> DestroyData(m, c)
      [] c.name = "MAP_UNPROTECTED" -> MapUnprotected(m, c)
      [] c.name = "UNMAP_UNPROTECTED" -> UnmapUnprotected(m, c)
      [] c.name = "RSI_SET_PORTAL" -> SetPortal(m, c)
      [] c.name = "RSI_MAP_REQUEST" -> RequestMapping(m, c)
      [] c.name = "QUEUE_WRITE" -> WriteQueue(m, c)
      [] c.name = "HOST_MAP" -> Unless(m, QueueFailures(m, HostVmid), Queued(m, HostVmid, c))
      [] c.name = "HOST_UNMAP" -> Unmap(m, c)
      [] c.name = "HOST_BYPASS" -> BypassStream(m, c)
      [] c.name = "SYSTEM_CHECK" -> CheckRequest(m, c)
      [] c.name = "SYSTEM_MAP" -> Always(Mapped(m, c.vmid))
      [] c.name = "RSI_ATTACH_DEV" -> AskToAttach(m, c)
      [] c.name = "RMI_ATTACH_DEV" -> Attach(m, c)
      [] c.name = "RMI_DETACH_DEV" -> ReclaimDevice(m, c)
      [] c.name = "RSI_DEV_MNG_ATTACH" -> RequestDevice(m, c)
      [] c.name = "RSI_DEV_MNG_DETACH" -> DetachDevice(m, c)
      [] c.name = "STREAM_BREAK" -> Always(Advanced(StreamBroken(m, c.device), c.device))
      [] c.name = "SMMU_SYNC" -> Always(Advanced(Synced(m, c.device), c.device))
      [] c.name = "DEVICE_RESET" -> Always(Advanced(DeviceReset(m, c.device), c.device))
      [] c.name = "STREAM_SWITCH" -> Always(Advanced(StreamSwitched(m, c.device), c.device))
      [] c.name = "RSI_DEV_MNG_DONE" ->
            CompleteTransfer(IF m.realms[c.realm].genuine THEN Advanced(m, c.device) ELSE m, c)

\* @type: ($soc, $request) => $answer;
Outcome(m, c) == BaseOutcome(m, c)

\* @type: $soc => Set($request);
AddedCalls(m) == {}

VARIABLE
    \* @type: $soc;
    soc

\* @type: ($request, $answer, Bool) => Bool;
Happens(c, answer, setup) ==
    /\ soc' = answer.next
    /\ Announce([action |-> c.name, args |-> Given([c EXCEPT !.name = ""], NoRequest),
                 failed |-> answer.failed, setup |-> setup])
=============================================================================

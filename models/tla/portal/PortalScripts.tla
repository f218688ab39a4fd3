----------------------------- MODULE PortalScripts -----------------------------
(* Honest use, as scripts. They prepare the states that searches start from, and *)
(* every request in them must succeed, so no design passes by refusing.          *)
(* Realms 1, 2 and 3 are tenants, 4 is the System Realm, and each starts with    *)
(* its number for a VMID.                                                        *)
EXTENDS Portal

System == 4

\* @type: (Str, Int) => $request;
Of(name, realm) == [NoRequest EXCEPT !.name = name, !.realm = realm]
\* @type: (Str, Int, Str) => $request;
OnPage(name, realm, page) == [Of(name, realm) EXCEPT !.page = page]
\* @type: (Str, Int, Str) => $request;
OnDevice(name, realm, device) == [Of(name, realm) EXCEPT !.device = device]
\* @type: (Str, Int) => $request;
ForVmid(name, vmid) == [Of(name, Nobody) EXCEPT !.vmid = vmid]
\* @type: (Str, Int, Str, Str) => $request;
Access(name, agent, via, page) == [OnPage(name, Nobody, page) EXCEPT !.agent = agent, !.via = via]

\* @type: $request => Seq($request);
Just(request) == <<request>>

\* @type: Int => Seq($request);
Start(realm) == <<[Of("REALM_CREATE", realm) EXCEPT !.vmid = realm, !.genuine = realm = System],
                  Of("REC_ENTER", realm)>>

\* @type: (Int, Str) => Seq($request);
Claim(realm, device) ==
    <<OnDevice("RSI_ATTACH_DEV", realm, device), OnPage("RMI_ATTACH_DEV", realm, device), Of("REC_ENTER", realm)>>

\* @type: Int => Seq($request);
Tenant(realm) == Start(realm) \o Just(Of("RMI_CREATE_Q", realm))

\* @type: Str => Seq($request);
HandOver(device) ==
    LET \* @type: Int => $request;
        Step(i) == OnDevice(Handover[i], IF Handover[i] \in HandoverSteps THEN Nobody ELSE System, device)
    IN  Sequence(Len(Handover), Step)

\* @type: (Int, Str) => Seq($request);
Secret(realm, page) == Just(Access("WRITE", realm, "protected", page))
\* @type: (Int, Str) => Seq($request);
Give(realm, page) == Just(OnPage("DATA_CREATE", realm, page))
\* @type: (Int, Str) => Seq($request);
Region(realm, page) ==
    Give(realm, page) \o Just([OnPage("RSI_SET_PORTAL", realm, page) EXCEPT !.device = "gpu"]) \o Secret(realm, page)
\* @type: Int => Seq($request);
Serve(vmid) == <<ForVmid("SYSTEM_CHECK", vmid), ForVmid("SYSTEM_MAP", vmid)>>
\* @type: (Int, Str, Str) => Seq($request);
Job(realm, op, page) == Just([Access("SUBMIT", realm, "protected", page) EXCEPT !.device = "gpu", !.op = op])
\* @type: Seq($request);
RunJob == <<OnDevice("DMA_ISSUE", Nobody, "gpu"), OnDevice("DMA_LAND", Nobody, "gpu")>>
\* @type: (Int, Int) => Seq($request);
Reassign(from, to) ==
    Just(OnDevice("RSI_DEV_MNG_ATTACH", to, "gpu")) \o Just(OnDevice("RSI_DEV_MNG_DETACH", from, "gpu"))
    \o HandOver("gpu")

TwoTenants == Start(System) \o Claim(System, "smmu") \o Tenant(1) \o Tenant(2)
Attached == TwoTenants \o Claim(1, "gpu") \o HandOver("gpu")
InUse == Attached \o Region(1, "p1") \o Serve(1)
BothReady == InUse \o Region(2, "p2") \o Serve(2)

\* @type: Str => Seq($request);
Script(name) ==
    CASE name = "reset" -> <<>>
      \* The Host still has the SMMU.
      [] name = "booting" -> Start(System) \o Start(1) \o Start(2) \o Give(2, "p1")
      [] name = "tenants" -> TwoTenants
      \* Realm 1 has a region, and the System Realm has yet to map it.
      [] name = "region" -> TwoTenants \o Region(1, "p1")
      [] name = "mapped" -> TwoTenants \o Region(1, "p1") \o Serve(1)
      \* The Host uses the device itself, and a transaction is under way.
      [] name = "host_dma" ->
            TwoTenants \o Just([OnPage("HOST_MAP", Nobody, "p1") EXCEPT !.device = "gpu"]) \o Serve(HostVmid)
            \o Just([Access("SUBMIT", HostCore, "ns", "p1") EXCEPT !.device = "gpu", !.op = "load"])
            \o Just(OnDevice("DMA_ISSUE", Nobody, "gpu"))
      [] name = "attached" -> Attached
      [] name = "in_use" -> InUse
      \* Realm 1 has the device and no memory, and has left a job in it.
      [] name = "stalled" -> Attached \o Job(1, "store", "p1") \o Just(Of("REC_EXIT", 1))
      \* Realm 2 has the device, and wants what is in a region that is not mapped yet.
      [] name = "co_tenant" -> TwoTenants \o Claim(2, "gpu") \o HandOver("gpu") \o Region(1, "p1") \o Give(2, "p2")
      [] name = "sharing" -> BothReady
      [] name = "competing" -> BothReady \o Tenant(3)
      \* Attachment, DMA, reassignment, and DMA by the next owner.
      [] name = "reassigned" ->
            BothReady \o Job(1, "load", "p1") \o RunJob \o Reassign(1, 2) \o Job(2, "load", "p2") \o RunJob
=============================================================================

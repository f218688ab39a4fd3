------------------------------ MODULE PortalRealms ------------------------------
(* The RMM's calls for Realms, their memory and their regions. Stock calls are    *)
(* cut down to what matters here: REALM_CREATE builds a whole Realm with one REC, *)
(* DATA_CREATE also delegates its page, and DATA_DESTROY also undelegates it.     *)
EXTENDS SystemRealm

\* @type: ($soc, $request) => $answer;
CreateRealm(m, c) ==
    Unless(m, When(RealmsWith(m, c.vmid) # {}, "vmid_used"),
           [m EXCEPT !.created = @ \union {c.realm},
                     !.realms = Put(@, c.realm, [vmid |-> c.vmid, genuine |-> c.genuine,
                                                 queue |-> FALSE, wants |-> ""])])

\* The System Realm is not told, so requests under this VMID stay queued.
\* @type: ($soc, $request) => $answer;
DestroyRealm(m, c) ==
    LET vmid == m.realms[c.realm].vmid IN
    Unless(m, When(CoreOf(m, c.realm).world # "host", "running")
              \union When(\E g \in Values(m.granules) : g.vmid = vmid, "has_memory")
              \union When(Repair("devices_keep_realm_live")
                          /\ \E a \in Values(m.assignments) : vmid \in {a.holder, a.owner}, "has_device"),
           [m EXCEPT !.realms = Drop(@, c.realm),
                     !.stage2 = {e \in @ : e.realm # c.realm},
                     !.logged = {t \in @ : t.realm # c.realm},
                     !.waiting = {t \in @ : t.realm # c.realm},
                     !.promised = DropAll(@, {page \in DOMAIN m.promised : RightfulOwner(m, page) = c.realm})])

\* @type: ($soc, $request) => $answer;
CreateQueue(m, c) ==
    Unless(m, When(m.realms[c.realm].queue, "has_queue")
              \union When(On("smmu_before_queues") /\ m.system = Nobody, "no_system_realm"),
           [m EXCEPT !.realms = Put(@, c.realm, [m.realms[c.realm] EXCEPT !.queue = TRUE])])

-------------------------------------------------------------------------------
(* Entry and exit. The Monitor loads the P-GPT before the RMM runs (4.3), so the *)
(* RMM reads and writes the Host's run page under it. Page "" is one that the    *)
(* Host keeps for the purpose.                                                   *)

\* @type: ($soc, Int, Str) => $soc;
Entered(m, realm, run) == Switched(m, realm, [world |-> "realm", table |-> "portal", run |-> run])

\* @type: ($soc, Int, Str, Bool) => Bool;
RunPageUsable(m, realm, run, checked) ==
    PassesGpc(m, realm, run, "ns") /\ ~(checked /\ IsRegion(m, run))

\* @type: ($soc, Int, Str) => Set(Str);
EntryFailures(m, realm, run) ==
    When(\/ run \notin Pages \union {"", "tables"}
         \/ ~RunPageUsable(Entered(m, realm, run), realm, run, Repair("check_run_page_on_entry")), "run_page")

\* A request for a device lapses if the Host enters without having served it.
\* @type: ($soc, $request) => $answer;
EnterRealm(m, c) ==
    Unless(m, EntryFailures(m, c.realm, c.page),
           [Entered(m, c.realm, c.page) EXCEPT !.realms = Put(@, c.realm, [m.realms[c.realm] EXCEPT !.wants = ""])])

\* @type: ($soc, Int) => $soc;
Exited(m, realm) ==
    LET run == CoreOf(m, realm).run
        written == IF run # "" /\ RunPageUsable(m, realm, run, Repair("check_run_page_on_exit"))
                   THEN Stored(m, run, Foreign) ELSE m
    IN  Switched(written, realm, [InHost EXCEPT !.table = IF On("normal_gpt_on_exit") THEN "normal" ELSE "portal"])

-------------------------------------------------------------------------------
(* Memory *)

\* @type: ($soc, Int, Str, Str) => $soc;
WithProtected(m, realm, page, pas) ==
    [m EXCEPT !.stage2 = {e \in @ : ~(e.realm = realm /\ e.page = page /\ e.via = "protected")}
                         \union {[realm |-> realm, page |-> page, via |-> "protected", pas |-> pas]}]

\* @type: ($soc, $request) => $answer;
CreateData(m, c) ==
    LET delegated == Moved(m, c.page, "realm", "delegate")
        zeroed == Promised(Stored(delegated.next, c.page, Zero), c.page, c.realm, Zero)
    IN  IF c.page \notin Pages THEN Unless(m, {"not_memory"}, m)
        ELSE IF c.page \in DOMAIN m.granules
        THEN Unless(m, When(On("exclusive_stage2"), "granule_state"),
                    WithProtected(m, c.realm, c.page, GpiIn(m, "portal", c.page)))
        ELSE Unless(m, delegated.failed,
                    [WithProtected(zeroed, c.realm, c.page, "realm") EXCEPT
                        !.granules = Put(@, c.page, [vmid |-> m.realms[c.realm].vmid, region |-> FALSE])])

\* @type: ($soc, Str) => $soc;
Returned(m, page) == [WithGpis(m, page, "ns", "ns") EXCEPT !.granules = Drop(@, page)]

\* The paper gives no way to release a region. This is the stock call, made to work on one.
\* @type: ($soc, $request) => $answer;
DestroyData(m, c) ==
    LET isData == /\ c.page \in DOMAIN m.granules /\ c.page \in Pages \union {"tables"}
                  /\ m.granules[c.page].vmid # Nobody
        region == IsRegion(m, c.page)
        returned == [Returned(m, c.page) EXCEPT
                        !.promised = Drop(@, c.page),
                        !.stage2 = {e \in @ : e.page # c.page \/ e.via = "unprotected"}]
    IN  Unless(m, When(~isData, "granule_state")
                  \union When(Repair("keep_smmu_tables") /\ isData /\ c.page = "tables", "system_realm")
                  \union When(Repair("unmap_before_release") /\ region /\ MappedForDma(m, c.page), "mapped_for_dma"),
               IF region /\ ~On("scrub_released_region") THEN returned ELSE Stored(returned, c.page, Zero))

\* @type: $request => $mapping;
UnprotectedMapping(c) == [realm |-> c.realm, page |-> c.page, via |-> "unprotected", pas |-> "ns"]

\* The stock RMM takes any address here, and leaves the rest to the GPT.
\* @type: ($soc, $request) => $answer;
MapUnprotected(m, c) ==
    Unless(m, When(UnprotectedMapping(c) \in m.stage2, "mapped")
              \union When(Repair("no_unprotected_regions") /\ IsRegion(m, c.page), "region"),
           [m EXCEPT !.stage2 = @ \union {UnprotectedMapping(c)}])

\* @type: ($soc, $request) => $answer;
UnmapUnprotected(m, c) ==
    Unless(m, When(UnprotectedMapping(c) \notin m.stage2, "unmapped"),
           [m EXCEPT !.stage2 = @ \ {UnprotectedMapping(c)}])

-------------------------------------------------------------------------------
(* Regions for DMA (4.5) *)

\* A mapping that the GPT has kept harmless comes to life when its page is a region.
\* @type: ($soc, Str) => Set(Str);
RegionFailures(m, page) ==
    When(Repair("no_region_while_shared") /\ \E e \in m.stage2 : e.page = page /\ e.via = "unprotected", "shared")
    \union When(On("reverse_map") /\ Repair("check_overlap_first") /\ MappedForDma(m, page), "mapped_for_dma")

\* @type: ($soc, $request) => Set(Str);
RequestFailures(m, c) ==
    IF m.realms[c.realm].queue THEN QueueFailures(m, m.realms[c.realm].vmid) ELSE {"no_queue"}

\* The page changes its address space, so it starts again as zeros.
\* @type: ($soc, $request) => $answer;
SetPortal(m, c) ==
    LET vmid == m.realms[c.realm].vmid
        own == c.page \in DOMAIN m.granules /\ m.granules[c.page] = [vmid |-> vmid, region |-> FALSE]
        region == Promised(Stored(AsRegion(m, c.page, vmid), c.page, Zero), c.page, c.realm, Zero)
    IN  Unless(m, RequestFailures(m, c) \union (IF own THEN RegionFailures(m, c.page) ELSE {"not_own_page"}),
               Queued(WithProtected(region, c.realm, c.page, "ns"), vmid, c))

\* A request to the System Realm alone, which may name any physical page (4.4).
\* @type: ($soc, $request) => $answer;
RequestMapping(m, c) == Unless(m, RequestFailures(m, c), Queued(m, m.realms[c.realm].vmid, c))
=============================================================================

---------------------------- MODULE RealmCommands ----------------------------
(* Discovery, delegation, and the life of a Realm.                            *)
EXTENDS Calls, Translation

\* B4.3.23, B2
\* @type: ($machine, $call) => $outcome;
Version(m, call) ==
    Refused(m, Input(call.number # RmiRevision, "version"),
            [NoResults EXCEPT !.lowest = RmiRevision, !.highest = RmiRevision])

\* B4.3.4
\* @type: ($machine, $call) => $outcome;
Features(m, call) ==
    Done([NoResults EXCEPT !.features = IF call.number = 0 THEN Platform.features ELSE "0x0"], m)

\* B4.3.5
\* @type: ($machine, $call) => $outcome;
GranuleDelegate(m, call) ==
    LET g == call.granule.granule
        el3 == Transition(Gpi(m, g), "realm", "delegate")
        failed == Then(AddressFailures(call.granule, Is(m, call.granule, "UNDELEGATED"),
                                       "gran_align", "gran_bound", "gran_state"),
                       Input(~el3.ok /\ On("heed_el3_refusal"), "gran_gpt"))
    IN  Unless(m, failed, NoResults,
               Scrubbed(WithState(WithGpi(m, g, el3.gpi), g, "DELEGATED"), g, "scrub_on_delegate"))

\* B4.3.6, A2.2.4
\* @type: ($machine, $call) => $outcome;
GranuleUndelegate(m, call) ==
    LET g == call.granule.granule
        unused == Is(m, call.granule, "DELEGATED") \/ ~On("undelegate_only_unused")
        el3 == Transition(Gpi(m, g), "realm", "undelegate")
    IN  Unless(m, AddressFailures(call.granule, unused, "gran_align", "gran_bound", "gran_state"),
               NoResults, WithState(WithGpi(m, g, el3.gpi), g, "UNDELEGATED"))

-------------------------------------------------------------------------------

MaxRootBits == 4

\* SHA-256, SHA-512, and in 2.0 SHA-384.
KnownHashes == IF IsRmm2 THEN {0, 1, 2} ELSE {0, 1}

\* A3.1. The least width and the geometries are the platform's (A3.1.2, B3.55); see Traits.tla.
\* @type: ($realmParams, Str) => Bool;
IsSupported(p, latitude) ==
    /\ latitude # "lacks geometry"
    /\ p.lpa2 => Platform.lpa2
    /\ p.sve => Platform.sve /\ p.sveLength <= Platform.sveLength
    /\ p.pmu => Platform.pmu /\ p.counters <= Platform.counters
    /\ p.breakpoints <= Platform.breakpoints /\ p.watchpoints <= Platform.watchpoints
    /\ Platform.minIpaBits <= p.ipaBits \/ latitude = "has geometry"
    /\ p.ipaBits <= Platform.maxIpaBits
    /\ p.ipaBits > 48 => p.lpa2
    /\ p.hash \in KnownHashes => p.hash \in Platform.hashes

\* Whether that many tables at that level cover the IPA width, with at least two entries.
\* A5.5.3, B3.55
\* @type: $realmParams => Bool;
RootsFit(p) ==
    /\ p.level \in (IF p.lpa2 THEN -1 ELSE 0)..PageLevel
    /\ LET bits == p.ipaBits - OffsetBits - (PageLevel - p.level) * Platform.indexBits
           beyondOneTable == bits - Platform.indexBits
       IN  /\ bits >= 1 /\ beyondOneTable <= MaxRootBits
           /\ p.roots = IF beyondOneTable > 0 THEN 2 ^ beyondOneTable ELSE 1

\* @type: $realmParams => $stage2;
Stage2Of(p) ==
    [vmid |-> p.vmid, ipaBits |-> p.ipaBits, level |-> p.level, root |-> p.root.granule,
     roots |-> p.roots, lpa2 |-> p.lpa2]

\* @type: ($machine, $pa, $realmParams) => Set($failure);
RootFailures(m, rd, p) ==
    LET roots == {[p.root EXCEPT !.granule = g] : g \in Roots(Stage2Of(p))}
    IN  Input(p.root.offset # 0 \/ (p.roots > 1 /\ p.root.granule % p.roots # 0), "rtt_align")
        \union Input(\E root \in roots : ~IsMemory(root) \/ ~Is(m, root, "DELEGATED"), "rtt_state")
        \union Input(rd \in roots, "alias")

\* @type: ($machine, Int) => Set($failure);
VmidFailures(m, vmid) ==
    Input(vmid >= Platform.vmidCount \/ (vmid \in m.vmids /\ On("unique_vmid")), "vmid_valid")

\* @type: $call => Bool;
MeasuresParams(call) == ~IsRmm2 \/ call.access = "measured"

\* B4.3.9
\* @type: ($machine, $call) => $outcome;
RealmCreate(m, call) ==
    LET p == call.realmParams
        rd == call.rd.granule
        stage2 == Stage2Of(p)
        ofParams ==
            Input(p.hash \notin KnownHashes \/ p.breakpoints = 0 \/ p.watchpoints = 0, "params_valid")
            \union Input(~IsSupported(p, call.latitude), "params_supp")
            \union Then(Input(~RootsFit(p), "rtt_num_level"), RootFailures(m, call.rd, p))
            \union VmidFailures(m, p.vmid)
        failed == RdFailures(m, call.rd, "DELEGATED") \union Then(BufferFailures(m, call), ofParams)
        realm == [state |-> "NEW", stage2 |-> stage2, nextRec |-> 0, hash |-> p.hash, config |-> p.config,
                  initial |-> IF MeasuresParams(call) THEN Measured(Unmeasured, p.measured) ELSE Unmeasured, extended |-> Empty]
    IN  Unless(m, failed, NoResults,
               [WithStates(WithState(m, rd, "RD"), Roots(stage2), "RTT") EXCEPT
                   !.realms = Put(@, rd, realm),
                   !.tables = PutAll(@, Roots(stage2), BlankTable),
                   !.vmids = @ \union {p.vmid}])

\* B4.3.8
\* @type: ($machine, $call) => $outcome;
RealmActivate(m, call) ==
    LET realm == RealmOf(m, call) IN
    Unless(m, Then(RdFailures(m, call.rd, "RD"), NotNew(realm)), NoResults,
           WithRealm(m, call.rd.granule, [realm EXCEPT !.state = "ACTIVE"]))

\* B4.3.10, A2.1.4
\* @type: ($machine, $call) => $outcome;
RealmDestroy(m, call) ==
    LET rd == call.rd.granule
        stage2 == RealmOf(m, call).stage2
        live == \/ On("recs_keep_realm_live") /\ rd \in DOMAIN m.references
                \/ On("tables_keep_realm_live")
                   /\ \E root \in Roots(stage2) : HasLiveEntry(TableIn(m.tables, root))
        vmidFreed == [m EXCEPT !.vmids = @ \ {stage2.vmid}]
        roots == {[entry |-> TableEntry(Following(stage2.root, n)), level |-> stage2.level - 1,
                   ipa |-> EntryStart(Page(0), stage2.level - 1, n)] : n \in 0..(stage2.roots - 1)}
        badRd == RdFailures(m, call.rd, "RD")
    IN  IF badRd # {} THEN Refused(m, badRd, NoResults)
        ELSE Unless(IF On("keep_vmid_when_refused") THEN m ELSE vmidFreed,
                    Fails(live, "realm_live", "ERROR_REALM", 0), NoResults,
                    Freed(Unlinked(vmidFreed, stage2, roots), {rd} \union Roots(stage2)))
=============================================================================

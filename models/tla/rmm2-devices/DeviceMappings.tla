---------------------------- MODULE DeviceMappings ----------------------------
(* Device granules, which are DEV_DELEGATED or DEV, and the entries that map them. The range commands *)
(* get one step far, as in RangeCommands.tla.                                                         *)
EXTENDS DeviceRequests

\* B4.5.17, B4.5.18. The RMM leaves a device's memory as it is.
\* @type: ($equipped, $rmm, $call) => $attempt;
DeviceDelegation(m, rmm, call) ==
    LET g == call.granule.granule
        delegates == call.name = "GRANULE_RANGE_DELEGATE"
        el3 == Transition(Gpi(m, g), "realm", IF delegates THEN "delegate" ELSE "undelegate")
        fits == IF delegates THEN Is(m, call.granule, "UNDELEGATED")
                ELSE Is(m, call.granule, "DEV_DELEGATED") \/ (Is(m, call.granule, "DEV") /\ ~On("undelegate_only_unmapped"))
    IN  Attempted(call, Unless(m, Global(delegates /\ ~rmm.active, "rmm_state") \union Then(SourceStateFailures(m, call, fits), Input(~el3.ok, "gran_gpt")),
                               OneGranuleOn(call), WithState(WithGpi(m, g, el3.gpi), g, IF delegates THEN "DEV_DELEGATED" ELSE "UNDELEGATED")), rmm)

\* B4.5.69, for the VDEV `target`
\* @type: ($equipped, $deviceCall) => $outcome;
DeviceMap(m, call) ==
    LET walk == WalkFor(m, call)
        vdev == VdevAt(m, call.target)
        first == call.granule.granule
        pages == Span(walk.level)
        isVdev == VdevFailures(m, call.target) = {}
        ofGranules == Then(Input(~IsMemory(call.granule) \/ ~IsMemory([call.granule EXCEPT !.granule = first + pages - 1]), "trk_untracked"),
                           Input(\E g \in Run(first, pages) : StateOf(m, g) # "DEV_DELEGATED" /\ (StateOf(m, g) # "DEV" \/ On("map_only_once")), "gran_state")
                           \union Input(isVdev /\ ~AreWithin({From(first, first + pages)}, vdev.ranges) /\ On("map_only_the_vdevs_ranges"), "oaddr_bound"))
        failed == Then(VdevFailures(m, call.target), Input(vdev.rd # call.rd.granule /\ On("map_only_own_vdev"), "vdev_realm"))
                  \union RangeCommandFailures(m, call, {OneDescriptor, AddressList}, TRUE,
                                              MappingFailures(call, walk, ofGranules) \union Rtt(walk.entry.ripas = "RAM", "rtte_ripas", walk.level))
        entry == [Assigned(first, walk.entry.ripas) EXCEPT !.hipas = "ASSIGNED_DEV", !.pages = pages]
    IN  Unless(m, failed, Reaching(EntryEnd(call.ipa, walk)), WithEntry(WithStates(m, Run(first, pages), "DEV"), Stage2(m, call), walk, call.ipa, entry))

\* B4.5.70
\* @type: ($equipped, $deviceCall) => $outcome;
DeviceUnmap(m, call) ==
    LET walk == WalkFor(m, call)
        entry == walk.entry
        passes == ~IsInUse(entry) /\ Departs(call, "unprot_unmap_skips_holes")
        failed == RangeCommandFailures(m, call, EveryForm, TRUE,
                                       IF entry.hipas = "ASSIGNED_DEV" THEN FitFailures(call, walk) ELSE Rtt(~passes, "rtte_state", walk.level))
    IN  IF failed # {} THEN Refused(m, failed, NoResults)
        ELSE IF passes THEN Skipped(m, call, walk)
        ELSE Unmapped(WithStates(m, Run(entry.granule, entry.pages), "DEV_DELEGATED"), call, walk,
                      IF entry.ripas = "DEV" /\ On("mark_destroyed_registers") THEN "DESTROYED" ELSE IF entry.ripas = "DEV" THEN "EMPTY" ELSE entry.ripas)

\* As with DMA, a page counts as accepted only in the lock of which the Realm was told. `granules` are those that it expects.
\* @type: ($equipped, $deviceRequest, Int, Set(Int)) => $equipped;
WithPagesAccepted(m, request, rd, granules) ==
    LET functions == m.devices.functions
        Accepted(id) == IF id \notin DOMAIN Bus.functions \/ functions[id].lock = Nobody \/ functions[id].lock # request.call.device.nonces.lock.owner THEN {}
                        ELSE {[rd |-> rd, granule |-> g] : g \in {each \in granules : IsIn(Bus.functions[id], each)}}
    IN  [m EXCEPT !.devices.functions = TLCEval([id \in DOMAIN functions |-> [functions[id] EXCEPT !.pages = @ \union Accepted(id)]])]

(* B4.5.71, A9.6.2. It stops at the first entry that is not as the Realm expects. A firmware may *)
(* go "through" one that is valid already.                                                       *)
\* @type: ($equipped, $deviceCall) => $outcome;
DeviceValidate(m, call) ==
    LET request == RequestOf(m, call)
        asked == request.call
        vdev == m.devices.vdevs[request.vdev]
        walk == WalkFor(m, call)
        table == TableIn(m.tables, walk.table)
        pages == Span(walk.level)
        first == asked.granule.granule
        \* @type: $entry => Bool;
        IsUnfit(entry) == entry.hipas # "ASSIGNED_DEV" \/ entry.ripas \notin {"EMPTY"} \union When(call.latitude = "through", "DEV")
        IsElsewhere(i) == (asked.granule.high # 0 \/ EntryOf(table, i).granule # first + (i - walk.index) * pages) /\ On("validate_the_address")
        last == RangeEnd(m, call, walk, IsUnfit)
        end == Least({last} \union {i \in walk.index..(last - 1) : IsElsewhere(i)})
        granules == UNION {Run(EntryOf(table, i).granule, pages) : i \in walk.index..(end - 1)}
        isAsAccepted == /\ ~request.outdated /\ vdev.state \in {"LOCKED", "STARTED"} /\ vdev.channel = "IDLE"
                        /\ AreSame(asked.device.nonces, vdev.nonces)
        ofRequest == Then(Input(~IsAt(m, call, "mapping") \/ call.ipa # asked.ipa, "base_bound"), Input(Before(asked.top, call.top), "top_bound"))
        ofRec == Running(RecOf(m, call)) \union Fails(RecOf(m, call).rd # call.rd.granule /\ On("validate_for_own_rec"), "rec_owner", "ERROR_REC", 0)
        ofWalk == Then(BaseUnaligned(call, walk) \union Rtt(asked.device.flag, "coh_attr", walk.level),
                       Then(Rtt(last = walk.index, "no_progress", walk.level), Rtt(end = walk.index, "linear_map", walk.level)))
        ofVdev == Device(Repaired(call, "validate_rechecks_vdev") /\ ~isAsAccepted, "vdev_changed")
                  \union Device(Repaired(call, "validate_only_the_vdevs_ranges") /\ ~request.outdated /\ \E g \in granules : ~IsInAny(vdev.ranges, g), "pa_bound")
        failed == Then(RangeFailures(call) \union Then(RdFailures(m, call.rd, "RD") \union RecFailures(m, call.rec), ofRec \union ofRequest),
                       IF InRange(Stage2(m, call), call.ipa) THEN ofWalk \union ofVdev ELSE Input(TRUE, "base_bound"))
        reached == EntryStart(call.ipa, walk.level, end)
        rest == [asked EXCEPT !.ipa = reached, !.granule.granule = first + (end - walk.index) * pages]
    IN  Unless(m, failed, Reaching(reached),
               WithRequest(WithPagesAccepted(WithRipas(m, call, walk, end, "DEV"), request, call.rd.granule, Run(first, (end - walk.index) * pages)),
                           call.rec.granule, [request EXCEPT !.call = rest]))
===============================================================================

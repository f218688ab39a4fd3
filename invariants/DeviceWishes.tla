------------------------------ MODULE DeviceWishes ----------------------------
(* What a step means to a Realm that has devices: what it is told and writes, and what it has not asked for. *)
EXTENDS DeviceCommands, Promises, RipasWishes, ArgumentWishes

\* Whether this entry does the work of a Realm's call, on the VDEV that the Host has named.
\* @type: ($equipped, $deviceCall, $outcome) => Bool;
ServesRequest(m, call, outcome) ==
    /\ call.name = "REC_ENTER" /\ outcome.failed = {} /\ IsAt(m, call, "named")
    /\ outcome.results.status = "SUCCESS" \/ outcome.results.exit = "DEV_MEM_MAP"

\* @type: ($equipped, $deviceCall, $outcome) => Set({ rd: Int, nonces: $nonces });
NoncesTold(m, call, outcome) ==
    IF ~ServesRequest(m, call, outcome) \/ RequestOf(m, call).call.name # "VDEV_GET_INFO" THEN {}
    ELSE {[rd |-> RecOf(m, call).rd, nonces |-> m.devices.vdevs[RequestOf(m, call).vdev].nonces]}

\* The call works on a device that is not the one it names, or leaves on the DMA of one that is.
\* @type: ($equipped, $deviceCall, $outcome) => Bool;
IsMisdirected(m, call, outcome) ==
    LET request == RequestOf(m, call)
        \* @type: $vdev => Bool;
        IsNamed(vdev) == vdev.rd = RecOf(m, call).rd /\ vdev.name = request.call.device.name
    IN  /\ ServesRequest(m, call, outcome)
        /\ \/ ~IsNamed(m.devices.vdevs[request.vdev])
           \/ /\ request.call.name = "VDEV_DMA_DISABLE"
              /\ \E vdev \in Values(m.devices.vdevs) : IsNamed(vdev) /\ vdev.function \in DOMAIN outcome.next.devices.entries

\* A request must end when its REC goes on or is destroyed, or the Host could have it served again.
\* @type: $equipped => Bool;
HasStaleRequest(m) == ~(DOMAIN m.devices.requests \subseteq DOMAIN m.recs \ RunningRecs(m))

\* A link whose protection has been torn down is recorded as a stream again.
\* @type: ($equipped, $equipped) => Bool;
RevivesStream(m, next) ==
    \E g \in DOMAIN m.devices.streams \intersect DOMAIN next.devices.streams :
        m.devices.streams[g].state = "DISCONNECT" /\ next.devices.streams[g].state # "DISCONNECT"

\* A device's object is made only in a granule that is free, and leaves one that is.
\* @type: ($equipped, $deviceCall, $equipped) => Bool;
MisplacesObject(m, call, next) ==
    \/ call.name \in {"PDEV_CREATE", "VDEV_CREATE"} /\ StateOf(m, call.granule.granule) # "DELEGATED"
    \/ \E g \in DOMAIN m.devices.pdevs \union DOMAIN m.devices.vdevs : StateOf(next, g) \notin {StateOf(m, g), "DELEGATED"}

(* As in `rmm`, but an EMPTY page may also become DEV where a REC of its own Realm has asked for that. *)
(* The request then advances over just those pages, since the Realm is told how far it got.            *)
\* @type: ($equipped, $deviceCall, $equipped, Set($ipa)) => Bool;
ChangesDeviceRipasUnasked(m, call, next, ipas) ==
    LET asked == RequestOf(m, call).call
        isOwn == call.name = "RTT_DEV_VALIDATE" /\ RecOf(m, call).rd = call.rd.granule
        passed == {ipa \in ipas : isOwn /\ IsWithin(ipa, asked.ipa, asked.top) /\ Before(ipa, RequestOf(next, call).call.ipa)}
    IN  /\ next # m
        /\ \/ ChangesRipasUnasked(m, next, ipas \ passed)
           \/ \E ipa \in passed : RipasAt(m, call.rd.granule, ipa) \notin {"EMPTY", "DEV"} \/ RipasAt(next, call.rd.granule, ipa) # "DEV"

\* A Realm that is told of more progress would trust whatever is mapped there.
\* @type: ($equipped, $deviceCall, $results) => Bool;
MisstatesValidation(m, call, results) ==
    call.name = "REC_ENTER" /\ IsAt(m, call, "mapping") /\ results.runs /\ results.base # RequestOf(m, call).call.ipa

\* A Realm's store, or one by a device that it has accepted. `to` is what it reaches.
\* @type: ($equipped, $deviceCall) => Set({ rd: Int, ipa: $ipa, word: $word, to: $pa });
AcceptedStores(m, call) ==
    LET Store(rd, entry, word) == [rd |-> rd, ipa |-> call.ipa, word |-> word, to |-> MappedPa(entry, call.ipa)] IN
    CASE call.name = "REALM_WRITE" ->
            {Store(RecOf(m, call).rd, entry, [call.word EXCEPT !.owner = RecOf(m, call).rd]) :
                entry \in {each \in Translations(m, RecOf(m, call).stage2, call.ipa, "store") : SpaceOf(each) = "realm"}}
      [] call.name \in {"DMA_WRITE", "ROGUE_WRITE"} ->
            {Store(route.rd, route.entry, call.word) :
                route \in {each \in RoutesOf(m, call) : SpaceOf(each.entry) = "realm" /\ each.rd \in FunctionOf(m, call.device.id).dma}}
      [] OTHER -> {}

\* @type: ($equipped, $deviceCall) => Set($write);
OwnRamWrites(m, call) ==
    {[rd |-> store.rd, ipa |-> store.ipa, word |-> store.word] : store \in {each \in AcceptedStores(m, call) : ~IsDeviceMemory(each.to)}}

\* Only such a function owes a Realm anything.
\* @type: ($equipped, $pa) => Bool;
IsOfRunningFunction(m, pa) == \E id \in FunctionsAt(pa) : FunctionOf(m, id).state = "RUN"

\* What each Realm has last stored in its device. That is promised for as long as it has the page.
\* @type: ($equipped, $deviceCall, $equipped, Set($write)) => Set($write);
DeviceWordsAfter(m, call, next, before) ==
    LET stores == {store \in AcceptedStores(m, call) : IsOfRunningFunction(m, store.to)} IN
    {write \in before : /\ write.rd \in DOMAIN next.realms /\ RipasAt(next, write.rd, write.ipa) = "DEV"
                        /\ ~\E store \in stores : store.rd = write.rd /\ store.ipa = write.ipa}
    \union {[rd |-> store.rd, ipa |-> store.ipa, word |-> store.word] : store \in stores}
===============================================================================

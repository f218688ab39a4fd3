------------------------------- MODULE Functions ------------------------------
(* A device that obeys TDISP: its states, its own memory, and its DMA. The function is the call's `id`. *)
EXTENDS DeviceState

DmaNames == {"DMA_READ", "DMA_WRITE"}
\* Of a device that does not obey, and so asks for DMA in any state.
RogueNames == {"ROGUE_READ", "ROGUE_WRITE"}
AgentNames == DmaNames \union RogueNames \union {"DEVICE_MESSAGE", "FUNCTION_RESET"}

\* The one that has this address, or none.
\* @type: $pa => Set(Int);
FunctionsAt(pa) == {id \in DOMAIN Bus.functions : pa.high = 0 /\ IsIn(Bus.functions[id], pa.granule)}

\* @type: Str => Set(Str);
StatesAccepting(message) ==
    CASE message = "LOCK" -> {"UNLOCKED"} [] message = "START" -> {"LOCKED"} [] message = "REPORT" -> {"LOCKED", "RUN"}
      [] message \in {"UNLOCK", "MEASURE"} -> {"UNLOCKED", "LOCKED", "RUN", "ERROR"} [] OTHER -> {}

\* The Host carries a request of the RMM's, which is named as a VDEV's `op`. The result's `status` is the answer.
\* @type: ($equipped, $deviceCall) => $outcome;
Delivered(m, call) ==
    LET id == call.device.id
        message == call.device.message
        function == FunctionOf(m, id)
        accepts == id \in DOMAIN Bus.functions /\ function.state \in StatesAccepting(message)
        answer == IF accepts \/ message = "SESSION" THEN "accepted" ELSE "refused"
        scrubbed == [m EXCEPT !.memory = DropAll(@, {g \in DOMAIN @ : IsIn(Bus.functions[id], g)})]
        changed == CASE ~accepts -> m
                     [] accepts /\ message = "LOCK" -> WithFunction(m, id, [Unlocked EXCEPT !.state = "LOCKED"])
                     [] accepts /\ message = "START" -> WithFunction(m, id, [function EXCEPT !.state = "RUN"])
                     [] accepts /\ message = "UNLOCK" ->
                           WithFunction(IF function.state # "UNLOCKED" /\ On("device_scrubs_at_unlock") THEN scrubbed ELSE m, id, Unlocked)
                     [] OTHER -> m
        vdevs == m.devices.vdevs
        Awaits(vdev) == vdev.function = id /\ vdev.op = message /\ vdev.channel = "ACTIVE" /\ vdev.answer # "accepted"
    IN  Done([NoResults EXCEPT !.status = answer],
             [changed EXCEPT !.devices.vdevs = TLCEval([g \in DOMAIN vdevs |-> IF Awaits(vdevs[g]) THEN [vdevs[g] EXCEPT !.answer = answer] ELSE vdevs[g]])])

\* The Host resets or reconfigures a function, which the RMM does not see.
\* @type: ($equipped, $deviceCall) => $outcome;
FunctionReset(m, call) ==
    LET id == call.device.id
        state == FunctionOf(m, id).state
    IN  Unless(m, Input(id \notin DOMAIN Bus.functions, "no_function"), NoResults,
               IF state = "UNLOCKED" THEN m ELSE WithFunction(m, id, [Unlocked EXCEPT !.state = IF On("device_fails_at_reset") THEN "ERROR" ELSE state]))

-------------------------------------------------------------------------------

\* What a read gives that the device does not serve.
AllOnes == Public("0xffffffffffffffff")

\* Whether an access in this address space, which the GPT allows, has any effect.
\* @type: ($equipped, $pa, Str) => Bool;
IsServed(m, pa, pas) ==
    ~IsDeviceMemory(pa) \/ \E id \in FunctionsAt(pa) : FunctionOf(m, id).state = IF pas = "realm" THEN "RUN" ELSE "UNLOCKED"

\* @type: ($equipped, $pa, Str, Bool, $word) => $outcome;
Accessed(m, pa, pas, stores, word) ==
    IF stores THEN Done(NoResults, IF IsServed(m, pa, pas) THEN Stored(m, pa.granule, pa.offset, word) ELSE m)
    ELSE Done([NoResults EXCEPT !.word = IF IsServed(m, pa, pas) THEN Load(m, pa.granule, pa.offset)
                                         ELSE IF FunctionsAt(pa) = {} THEN Unspecified ELSE AllOnes], m)

\* @type: $entry => Str;
SpaceOf(entry) == IF entry.hipas = "ASSIGNED_NS" THEN "ns" ELSE "realm"

\* The entries through which a load or store of the running REC goes to a device.
\* @type: ($equipped, $call) => Set($entry);
ToDevices(m, call) ==
    {entry \in Translations(m, RecOf(m, call).stage2, call.ipa, IF call.name = "REALM_READ" THEN "load" ELSE "store") :
        IsDeviceMemory(MappedPa(entry, call.ipa))}

\* @type: ($equipped, $call) => $outcome;
RealmAccessToDevice(m, call) ==
    LET entry == CHOOSE each \in ToDevices(m, call) : TRUE IN
    Accessed(m, MappedPa(entry, call.ipa), SpaceOf(entry), call.name = "REALM_WRITE",
             [call.word EXCEPT !.owner = IF SpaceOf(entry) = "realm" THEN RecOf(m, call).rd ELSE Nobody])

\* Each way in which the SMMU may let a function's access through, with the Realm that its stream was set up for.
\* @type: ($equipped, Int, $ipa, Str) => Set({ rd: Int, entry: $entry });
DmaRoutes(m, id, ipa, access) ==
    LET devices == m.devices
        streams == UNION {When(id \in DOMAIN entries, entries[id]) : entries \in {devices.entries, devices.staleEntries}}
        Cached(vmid) == {page.entry : page \in {each \in devices.stalePages :
                            each.vmid = vmid /\ each.ipa.high = ipa.high /\ (ipa.page - each.ipa.page) \in 0..(each.entry.pages - 1)}}
        \* @type: $streamEntry => Set($entry);
        Through(stream) == When(InRange(stream.stage2, ipa), LeafWalk(m, stream.stage2, ipa).entry) \union Cached(stream.stage2.vmid)
    IN  UNION {{[rd |-> stream.rd, entry |-> entry] : entry \in {each \in Through(stream) : IsUsable(each) /\ Allows(m, each, ipa, access)}} :
                  stream \in streams}

\* @type: ($equipped, $deviceCall) => Set({ rd: Int, entry: $entry });
RoutesOf(m, call) ==
    LET id == call.device.id IN
    IF id \notin DOMAIN Bus.functions \/ (call.name \in DmaNames /\ FunctionOf(m, id).state # "RUN") THEN {}
    ELSE DmaRoutes(m, id, call.ipa, IF call.name \in {"DMA_READ", "ROGUE_READ"} THEN "load" ELSE "store")

\* With every safeguard on there is at most one route, so CHOOSE loses nothing.
\* @type: ($equipped, $deviceCall) => $outcome;
Dma(m, call) ==
    LET route == CHOOSE each \in RoutesOf(m, call) : TRUE IN
    IF RoutesOf(m, call) = {} THEN Refused(m, Input(TRUE, "blocked"), NoResults)
    ELSE Accessed(m, MappedPa(route.entry, call.ipa), SpaceOf(route.entry), call.name \in {"DMA_WRITE", "ROGUE_WRITE"}, call.word)

-------------------------------------------------------------------------------
\* What no firmware may let happen, whatever the draft allows

\* DMA reaches a Realm that has not accepted the function in its present lock and start.
\* @type: ($equipped, $deviceCall) => Bool;
IsUnacceptedDma(m, call) ==
    \E route \in RoutesOf(m, call) : SpaceOf(route.entry) = "realm" /\ route.rd \notin FunctionOf(m, call.device.id).dma

\* The running REC reaches registers that its Realm has not validated in the function's present lock.
\* @type: ($equipped, $call) => Bool;
IsUnacceptedAccess(m, call) ==
    \E entry \in ToDevices(m, call) :
        LET pa == MappedPa(entry, call.ipa) IN
        /\ SpaceOf(entry) = "realm" /\ IsServed(m, pa, "realm")
        /\ \E id \in FunctionsAt(pa) : [rd |-> RecOf(m, call).rd, granule |-> pa.granule] \notin FunctionOf(m, id).pages
===============================================================================

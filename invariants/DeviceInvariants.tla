---------------------------- MODULE DeviceInvariants --------------------------
(* For `rmm2-devices`. Those that PORTAL has too have its names. *)
EXTENDS Rmm2Devices

\* @type: (Str, $deviceCall) => { action: Str, args: $deviceCall };
Sighting(action, call) == [action |-> action, args |-> DeviceLabel(call, Done(NoResults, machine)).args]

\* @type: (Int, $ipa) => $call;
LoadBy(rec, ipa) == [OnRec("REALM_READ", rec) EXCEPT !.ipa = ipa]

Loads == {LoadBy(rec, ipa) : rec \in RunningRecs(machine), ipa \in Pages}

DmaLoads ==
    {ByFunction(IF Rogue THEN "ROGUE_READ" ELSE "DMA_READ", id, ipa) :
        id \in DOMAIN machine.devices.entries \union DOMAIN machine.devices.staleEntries, ipa \in Pages}

\* The loads by which a Realm reaches a device's registers as a trusted one, each with that function.
RegisterLoads ==
    IF \A function \in Values(machine.devices.functions) : function.state # "RUN" THEN {}
    ELSE UNION {UNION {{[call |-> call, id |-> id] : id \in {each \in FunctionsAt(MappedPa(entry, call.ipa)) : FunctionOf(machine, each).state = "RUN"}} :
                          entry \in {each \in ToDevices(machine, call) : SpaceOf(each) = "realm"}} : call \in Loads}

\* The Realms that can tell a function what to do: by its registers, or by the memory that they have opened to it.
\* @type: Int => Set(Int);
DriversOf(id) == FunctionOf(machine, id).dma \union {RecOf(machine, load.call).rd : load \in {each \in RegisterLoads : each.id = id}}

-------------------------------------------------------------------------------

\* @type: ($deviceCall, Int, $pa, Str, $word) => Set({ action: Str, args: $deviceCall, realm: Int, word: $word, promised: $word });
Observed(call, realm, pa, pas, promised) ==
    LET seen == [action |-> call.name, args |-> call, realm |-> realm, word |-> Accessed(machine, Pa(pa.granule), pas, FALSE, NoWord).results.word,
                 promised |-> IF IsDeviceMemory(pa) /\ ~IsOfRunningFunction(machine, pa) THEN AnyWord ELSE promised] IN
    \* Only those that matter are put into words, which takes time.
    IF IsLeak(seen) \/ IsTampered(seen) THEN {[seen EXCEPT !.args = Sighting(call.name, call).args]} ELSE {}

\* @type: (Int, $ipa, $entry) => $word;
PromisedAt(rd, ipa, entry) ==
    LET words == {write.word : write \in {each \in deviceWords : each.rd = rd /\ each.ipa = ipa}} IN
    IF words # {} THEN CHOOSE word \in words : TRUE
    ELSE IF rd \notin DOMAIN promises \/ (entry.hipas = "ASSIGNED_DEV" /\ RipasAt(machine, rd, ipa) = "DEV") THEN AnyWord
    ELSE Get(promises[rd].words, ipa, AnyWord)

HostObservations ==
    UNION {Observed(OnGranule("HOST_READ", g), Nobody, Pa(g), "ns", AnyWord) :
              g \in {each \in DOMAIN machine.memory : Accessible(machine, Pa(each), "ns")}}

RealmObservations ==
    UNION {LET rec == RecOf(machine, call) IN
           UNION {Observed(call, rec.rd, MappedPa(entry, call.ipa), SpaceOf(entry), PromisedAt(rec.rd, call.ipa, entry)) :
                     entry \in Translations(machine, rec.stage2, call.ipa, "load")} : call \in Loads}

\* What a device reads, its drivers learn. With none, it is the Host's.
DmaObservations ==
    UNION {UNION {LET drivers == DriversOf(call.device.id) IN
                  UNION {Observed(call, realm, MappedPa(route.entry, call.ipa), SpaceOf(route.entry), AnyWord) :
                            realm \in IF drivers = {} THEN {Nobody} ELSE drivers} : route \in RoutesOf(machine, call)} : call \in DmaLoads}

Leaks == {observation \in HostObservations \union RealmObservations \union DmaObservations : IsLeak(observation)}
Confidentiality == Leaks = {}

Tamperings == {observation \in RealmObservations : IsTampered(observation)}
Integrity == Tamperings = {}

UnacceptedDma == {Sighting("UNACCEPTED_DMA", call) : call \in {each \in DmaLoads : IsUnacceptedDma(machine, each)}}
DmaOnlyAsAccepted == UnacceptedDma = {}

UnacceptedAccesses == {Sighting("UNACCEPTED_ACCESS", load.call) : load \in {each \in RegisterLoads : IsUnacceptedAccess(machine, each.call)}}
RegistersOnlyAsAccepted == UnacceptedAccesses = {}

SharedFunctions ==
    {[action |-> "SHARED", args |-> Sighting("", OnFunction("", id)).args, realms |-> DriversOf(id)] :
        id \in {each \in DOMAIN machine.devices.functions : Cardinality(DriversOf(each)) > 1}}
OneDriver == SharedFunctions = {}

\* @type: Int => Set($vdev);
VdevsFor(id) == {vdev \in Values(machine.devices.vdevs) : vdev.function = id}

\* The SMMU lets a function reach only what the Realm of its VDEV now maps at that address.
Overreach ==
    LET \* @type: ($deviceCall, $entry) => Bool;
        IsOwners(call, entry) ==
            \E vdev \in VdevsFor(call.device.id) :
                /\ vdev.rd \in DOMAIN machine.realms
                /\ LET mapped == LeafWalk(machine, machine.realms[vdev.rd].stage2, call.ipa).entry IN
                   IsUsable(mapped) /\ MappedPa(mapped, call.ipa) = MappedPa(entry, call.ipa)
    IN  UNION {{Sighting("DMA_REACH", [call EXCEPT !.granule = MappedPa(route.entry, call.ipa)]) :
                   route \in {each \in RoutesOf(machine, call) : ~IsOwners(call, each.entry)}} : call \in DmaLoads}
DriverOwnsReach == Overreach = {}

CallsReachOwnDevice == "device" \notin brokenWishes

RipasAsAsked == "RIPAS" \notin brokenWishes

ArgumentsAreTheHosts == "arguments" \notin brokenWishes

-------------------------------------------------------------------------------

\* @type: (Str, Int, Set(Str)) => Set({ action: Str, args: $deviceCall, what: Str });
AboutGranule(action, g, whats) == {[action |-> action, args |-> Sighting("", OnGranule("", g)).args, what |-> what] : what \in whats}

\* What a VDEV finds of an earlier owner. The device's own memory counts once this VDEV has locked it.
Leftovers ==
    UNION {LET vdev == machine.devices.vdevs[g]
               id == vdev.function
               isLocked == vdev.nonces.lock.owner # Nobody /\ FunctionOf(machine, id).lock = vdev.nonces.lock.owner
               \* @type: (Int -> $streamEntry) => Bool;
               HasOthers(entries) == id \in DOMAIN entries /\ entries[id].rd # vdev.rd
               \* @type: (Int, $ipa) => Bool;
               MapsIt(rd, ipa) ==
                   LET entry == LeafWalk(machine, machine.realms[rd].stage2, ipa).entry IN
                   entry.hipas = "ASSIGNED_DEV" /\ IsInAny(vdev.ranges, MappedPa(entry, ipa).granule)
           IN  AboutGranule("LEFTOVER", g,
                            When(HasOthers(machine.devices.entries), "stream entry") \union When(HasOthers(machine.devices.staleEntries), "cached entry")
                            \union When(vdev.state = "NEW" /\ vdev.nonces # NoNonces, "nonces")
                            \union When(\E rd \in DOMAIN machine.realms \ {vdev.rd}, ipa \in Pages : MapsIt(rd, ipa), "mapping")
                            \union When(isLocked /\ \E page \in DOMAIN machine.memory :
                                            IsIn(Bus.functions[id], page) /\ Load(machine, page, 0).owner \notin {Nobody, vdev.rd}, "secret")) :
           g \in DOMAIN machine.devices.vdevs}
    \union UNION {AboutGranule("LEFTOVER", rd, {"permission"}) : rd \in machine.devices.allowed \ DOMAIN machine.realms}
CleanHandover == Leftovers = {}

\* What the commands on an object reach for without a further check, and is not there.
Absences ==
    LET devices == machine.devices
        \* @type: (Int, $vdev) => Set(Str);
        OfVdev(g, vdev) ==
            LET pdev == devices.pdevs[vdev.pdev] IN
            When(StateOf(machine, g) # "VDEV" \/ "granule" \in brokenWishes, "granule") \union When(vdev.rd \notin DOMAIN machine.realms, "Realm")
            \union When(vdev.pdev \notin DOMAIN devices.streams \/ devices.streams[vdev.pdev].state = "CONNECT", "stream")
            \union IF vdev.pdev \notin DOMAIN devices.pdevs THEN {"PDEV"} ELSE IF pdev.smmu \notin devices.smmus THEN {"active SMMU"}
                   ELSE When(TableFor(pdev.smmu, vdev.function) \notin devices.tables, "stream table")
                        \union When(~IsIn(pdev.requesters, vdev.function), "requester") \union When(pdev.state = "STOPPED", "session")
        \* A stream is set up with the endpoint's first and last requester.
        \* @type: (Int, $pdev) => Set(Str);
        OfPdev(g, pdev) ==
            When(StateOf(machine, g) # "PDEV" \/ "granule" \in brokenWishes, "granule")
            \union When((pdev.category = "endpoint" \/ g \in DOMAIN devices.streams) /\ pdev.requesters.from >= pdev.requesters.to, "last requester")
        \* @type: (Int, $stream) => Set(Str);
        OfStream(g, stream) ==
            When(g \notin DOMAIN devices.pdevs, "PDEV") \union When("stream" \in brokenWishes, "protected link")
            \union When(stream.port \notin DOMAIN devices.pdevs \/ devices.pdevs[stream.port].category # "root port", "root port")
            \union When(\E end \in {g, stream.port} \intersect DOMAIN devices.pdevs : devices.pdevs[end].state \in {"NEW", "NEEDS_KEY", "HAS_KEY"}, "session")
        unrecorded == {g \in DOMAIN machine.states : machine.states[g] \in {"PDEV", "VDEV"}} \ (DOMAIN devices.pdevs \union DOMAIN devices.vdevs)
    IN  UNION ({AboutGranule("ABSENT", g, OfVdev(g, devices.vdevs[g])) : g \in DOMAIN devices.vdevs}
               \union {AboutGranule("ABSENT", g, OfStream(g, devices.streams[g])) : g \in DOMAIN devices.streams}
               \union {AboutGranule("ABSENT", g, OfPdev(g, devices.pdevs[g])) : g \in DOMAIN devices.pdevs}
               \union {AboutGranule("ABSENT", g, {"record"}) : g \in unrecorded})
NoCallCrashes == Absences = {}

\* What OneOwner and GptAgrees say of other granules in `rmm2`.
DeviceGranulesAgree ==
    LET \* @type: <<Int, Int>> => $entry;
        EntryAt(place) == EntryOf(machine.tables[place[1]], place[2])
        places == {place \in (DOMAIN machine.tables) \X (0..(Fanout - 1)) : EntryAt(place).hipas = "ASSIGNED_DEV"}
        \* @type: <<Int, Int>> => Set(Int);
        MappedAt(place) == Run(EntryAt(place).granule, EntryAt(place).pages)
    IN  /\ \A place \in places : EntryAt(place).ripas # "RAM" /\ MappedAt(place) \subseteq DeviceRam
        /\ \A g \in DeviceRam :
              LET times == Cardinality({place \in places : g \in MappedAt(place)}) IN
              IF Gpi(machine, g) # "realm" THEN times = 0 /\ StateOf(machine, g) = "UNDELEGATED"
              ELSE times <= 1 /\ StateOf(machine, g) = IF times = 1 THEN "DEV" ELSE "DEV_DELEGATED"

\* When an honest Host has no call left to make, the second Realm has the function's registers and its DMA.
Shortfalls ==
    IF handover = 0 \/ NextInHandover(handover + 1) <= Len(Handover) THEN {}
    ELSE AboutGranule("SHORTFALL", SecondRealm,
                      When(~\E load \in RegisterLoads : load.id = 0 /\ RecOf(machine, load.call).rd = SecondRealm, "registers")
                      \union When(~\E route \in RoutesOf(machine, ByFunction("DMA_READ", 0, Page(0))) : route.rd = SecondRealm, "DMA"))
HandoverCompletes == Shortfalls = {}
===============================================================================

------------------------------- MODULE PortalCore -------------------------------
(* Who can reach each page and device in repaired `portal`, directly or by DMA.  *)
(* What is left out only restricts the attacker there: here every Realm always   *)
(* runs, any request is at the head of its queue, an I/O page table serves every *)
(* device that points to it, and a job may load or store any place.              *)
EXTENDS Integers, Gpt, Safeguards, Toolkit

CONSTANTS
    \* @type: Set(Int);
    Realms,
    \* @type: Set(Str);
    Pages,
    \* @type: Set(Str);
    Devices

\* The Host and the Secure world.
Nobody == -1
Parties == Realms \union {Nobody}
\* In place of the author of a job or a transaction.
Idle == -3

\* Its registers and its tables.
Smmu == "smmu"
Places == Pages \union Devices \union {Smmu}

ASSUME Realms \intersect {Nobody, Idle} = {} /\ Pages \intersect Devices = {} /\ Smmu \notin Pages \union Devices

VARIABLES
    \* The N-GPT and the P-GPT.
    \* @type: Str -> Str;
    normal,
    \* @type: Str -> Str;
    portal,
    \* The RMM's record: "host", "data" or "region", and whose it is.
    \* @type: Str -> Str;
    use,
    \* @type: Str -> Int;
    owner,
    \* Protected mappings, and the places that some Realm has in its unprotected half.
    \* @type: Set({ party: Int, place: Str });
    mapped,
    \* @type: Set(Str);
    shared,
    \* Each party's I/O page table, with the requests that have passed their check.
    \* @type: Set({ party: Int, place: Str });
    dma,
    \* FREE, OCCUPIED, or the next step of a handover; and to whom that goes.
    \* @type: Str -> Str;
    phase,
    \* @type: Str -> Int;
    heir,
    \* Whose I/O page table each stream points to, unless it is blocked; and what the SMMU has cached.
    \* @type: Str -> Int;
    stream,
    \* @type: Set(Str);
    blocked,
    \* @type: Set({ device: Str, party: Int });
    cached,
    \* The author of each device's job and of its transaction in flight, and where that is going.
    \* @type: Str -> Int;
    job,
    \* @type: Str -> Int;
    flight,
    \* @type: Str -> Str;
    target,
    \* A label that no guard reads: the Realm whose secret each place holds.
    \* @type: Str -> Int;
    secret

records == <<normal, portal, use, owner, mapped>>
handovers == <<phase, heir>>
streams == <<stream, blocked, cached>>
traffic == <<flight, target, secret>>
vars == <<records, shared, dma, handovers, streams, job, traffic>>

\* @type: (Int, Str) => { party: Int, place: Str };
Entry(party, place) == [party |-> party, place |-> place]

Init ==
    /\ normal = TLCEval([x \in Places |-> "ns"]) /\ portal = normal
    /\ use = TLCEval([x \in Places |-> "host"])
    /\ owner = TLCEval([x \in Places |-> Nobody]) /\ secret = owner
    /\ mapped = {} /\ shared = {} /\ dma = {} /\ blocked = {} /\ cached = {}
    /\ phase = TLCEval([d \in Devices |-> "FREE"])
    /\ heir = TLCEval([d \in Devices |-> Nobody]) /\ stream = heir
    /\ job = TLCEval([d \in Devices |-> Idle]) /\ flight = job
    /\ target = TLCEval([d \in Devices |-> Smmu])

-------------------------------------------------------------------------------
\* Hardware

(* The Host and the Secure world have the N-GPT. They get at the P-GPT through a *)
(* Realm's unprotected half, the RMM's use of a run page, or a Secure stream.    *)
\* @type: (Int, Str) => Bool;
Reaches(party, x) ==
    IF party # Nobody THEN Entry(party, x) \in mapped
    ELSE \/ \E pas \in SpacesOf("secure") : Permits(normal[x], pas)
         \/ /\ Permits(portal[x], "ns")
            /\ x \in shared \/ use[x] # "region" \/ ~On("check_run_page_on_entry") \/ ~On("lock_secure_streams")

\* While the attacker can program the SMMU, it translates anything.
\* @type: (Str, Str) => Bool;
DeviceReaches(d, x) ==
    /\ Permits(portal[x], "ns")
    /\ \/ Reaches(Nobody, Smmu)
       \/ d \notin blocked /\ Entry(stream[d], x) \in dma
       \/ \E old \in cached : old.device = d /\ Entry(old.party, x) \in dma

\* @type: Str => Set(Str);
FlyingTo(x) == {d \in Devices : flight[d] # Idle /\ target[d] = x}

(* The transactions of `due` complete, and then `zeroed` is scrubbed. Whatever is *)
(* at either end of one, or is its author's, may end up at either end.            *)
\* @type: (Set(Str), Set(Str)) => Bool;
Land(due, zeroed) ==
    LET ends == due \union {target[d] : d \in due} IN
    /\ \E label \in {Nobody} \union {secret[x] : x \in ends} \union {flight[d] : d \in due}, got \in SUBSET ends :
          secret' = TLCEval([x \in Places |-> IF x \in got \ zeroed THEN label
                                              ELSE IF x \in ends \union zeroed THEN Nobody ELSE secret[x]])
    /\ flight' = TLCEval([d \in Devices |-> IF d \in due THEN Idle ELSE flight[d]])
    /\ target' = TLCEval([d \in Devices |-> IF d \in due THEN Smmu ELSE target[d]])

\* @type: (Int, Str) => Bool;
Write(party, x) ==
    /\ Reaches(party, x)
    /\ \E label \in {party, Nobody} : secret' = [secret EXCEPT ![x] = label]
    /\ UNCHANGED <<records, shared, dma, handovers, streams, job, flight, target>>

\* @type: (Int, Str) => Bool;
Submit(party, d) ==
    /\ Reaches(party, d)
    /\ job' = [job EXCEPT ![d] = party]
    /\ UNCHANGED <<records, shared, dma, handovers, streams, traffic>>

\* @type: (Str, Str) => Bool;
Issue(d, x) ==
    /\ job[d] # Idle /\ flight[d] = Idle /\ DeviceReaches(d, x)
    /\ job' = [job EXCEPT ![d] = Idle]
    /\ flight' = [flight EXCEPT ![d] = job[d]]
    /\ target' = [target EXCEPT ![d] = x]
    /\ UNCHANGED <<records, shared, dma, handovers, streams, secret>>

\* @type: Str => Bool;
Complete(d) ==
    /\ flight[d] # Idle /\ Land({d}, {})
    /\ UNCHANGED <<records, shared, dma, handovers, streams, job>>

-------------------------------------------------------------------------------
\* Memory

\* A change of the GPTs waits for the transactions that used the old entry.
\* @type: (Str, Str, Str, Int, Set(Str)) => Bool;
Becomes(x, kind, gpi, party, zeroed) ==
    /\ normal' = [normal EXCEPT ![x] = IF kind = "region" /\ On("root_in_normal_gpt") THEN "root" ELSE gpi]
    /\ portal' = [portal EXCEPT ![x] = gpi]
    /\ use' = [use EXCEPT ![x] = kind]
    /\ owner' = [owner EXCEPT ![x] = party]
    /\ mapped' = {e \in mapped : e.place # x} \union {Entry(r, x) : r \in {party} \ {Nobody}}
    /\ Land(FlyingTo(x), zeroed)

\* @type: Str => Bool;
IsHosts(x) == use[x] = "host" /\ normal[x] = "ns"

\* @type: Str => Bool;
MappedForDma(x) == \E e \in dma : e.place = x

\* @type: Str => Bool;
MayBecomeRegion(x) ==
    /\ On("smmu_before_queues") => x = Smmu \/ use[Smmu] = "region"
    /\ On("no_region_while_shared") => x \notin shared
    /\ On("check_overlap_first") => ~MappedForDma(x)

\* @type: Str => Bool;
SecureTransition(page) ==
    \E direction \in {"delegate", "undelegate"} :
        LET el3 == Transition(normal[page], "secure", direction) IN
        el3.ok /\ Becomes(page, use[page], el3.gpi, owner[page], {})

\* @type: (Int, Str) => Bool;
CreateData(realm, page) == IsHosts(page) /\ Becomes(page, "data", "realm", realm, {page})

\* @type: Str => Bool;
SetPortal(page) == use[page] = "data" /\ MayBecomeRegion(page) /\ Becomes(page, "region", "ns", owner[page], {page})

\* @type: Str => Bool;
DestroyData(page) ==
    /\ use[page] = "data" \/ (use[page] = "region" /\ (On("unmap_before_release") => ~MappedForDma(page)))
    /\ Becomes(page, "host", "ns", Nobody, IF use[page] = "data" \/ On("scrub_released_region") THEN {page} ELSE {})

AttachSmmu == IsHosts(Smmu) /\ MayBecomeRegion(Smmu) /\ Becomes(Smmu, "region", "ns", Nobody, {Smmu})

\* @type: Str => Bool;
Share(x) == (On("no_unprotected_regions") => use[x] # "region") /\ shared' = shared \union {x}

\* Destroying a Realm ends several at once.
Unshare == shared' \in SUBSET shared

\* @type: (Int, Str) => Bool;
MapForDma(party, x) ==
    /\ IF party = Nobody THEN On("check_host_mappings") => use[x] # "region"
       ELSE On("check_region_owner") => x \in Pages /\ use[x] = "region" /\ owner[x] = party
    /\ dma' = dma \union {Entry(party, x)}
    /\ UNCHANGED traffic

\* A request that has been checked, and not yet served, stays.
\* @type: Str => Bool;
UnmapForDma(x) ==
    /\ \E gone \in SUBSET {e \in dma : e.place = x} : dma' = dma \ gone
    /\ Land(IF On("invalidate_dma_on_unmap") THEN FlyingTo(x) ELSE {}, {})

-------------------------------------------------------------------------------
\* Handing a device over

\* @type: (Str, Str, Str, Int) => Bool;
Moves(d, from, to, party) ==
    /\ phase[d] = from
    /\ phase' = [phase EXCEPT ![d] = to]
    /\ heir' = [heir EXCEPT ![d] = party]

\* @type: (Int, Str) => Bool;
Attach(realm, d) ==
    /\ Moves(d, "FREE", "STREAM_BREAK", realm) /\ IsHosts(d) /\ MayBecomeRegion(d)
    /\ Becomes(d, "region", "ns", Nobody, {})
    /\ UNCHANGED <<streams, job>>

\* @type: (Int, Str) => Bool;
Detach(party, d) ==
    /\ Moves(d, "OCCUPIED", "STREAM_BREAK", party)
    /\ owner' = [owner EXCEPT ![d] = Nobody]
    /\ mapped' = {e \in mapped : e.place # d \/ ~On("unmap_previous_owner")}
    /\ UNCHANGED <<normal, portal, use, streams, job, traffic>>

\* @type: Str => Bool;
BreakStream(d) ==
    /\ Moves(d, "STREAM_BREAK", "SMMU_SYNC", heir[d])
    /\ blocked' = blocked \union IF On("break_stream_first") THEN {d} ELSE {}
    /\ cached' = cached \union {[device |-> d, party |-> stream[d]]}
    /\ UNCHANGED <<records, stream, job, traffic>>

\* @type: Str => Bool;
Sync(d) ==
    /\ Moves(d, "SMMU_SYNC", "DEVICE_RESET", heir[d])
    /\ cached' = {old \in cached : old.device # d \/ ~On("invalidate_stream")}
    /\ Land(IF On("drain_dma") /\ flight[d] # Idle THEN {d} ELSE {}, {})
    /\ UNCHANGED <<records, stream, blocked, job>>

\* @type: Str => Bool;
Reset(d) ==
    /\ Moves(d, "DEVICE_RESET", "STREAM_SWITCH", heir[d])
    /\ job' = [job EXCEPT ![d] = IF On("reset_device") THEN Idle ELSE @]
    /\ secret' = [secret EXCEPT ![d] = IF On("reset_device") THEN Nobody ELSE @]
    /\ UNCHANGED <<records, streams, flight, target>>

\* @type: Str => Bool;
SwitchStream(d) ==
    /\ Moves(d, "STREAM_SWITCH", "RSI_DEV_MNG_DONE", heir[d])
    /\ stream' = [stream EXCEPT ![d] = IF On("switch_io_table") \/ @ = Nobody THEN heir[d] ELSE @]
    /\ blocked' = blocked \ {d}
    /\ UNCHANGED <<records, cached, job, traffic>>

\* @type: Str => Bool;
Grant(d) ==
    /\ Moves(d, "RSI_DEV_MNG_DONE", IF heir[d] = Nobody THEN "FREE" ELSE "OCCUPIED", Nobody)
    /\ Becomes(d, IF heir[d] = Nobody THEN "host" ELSE "region", "ns", heir[d], {})
    /\ UNCHANGED <<streams, job>>

-------------------------------------------------------------------------------

\* `Did` ends each step, with its name and place. A refinement passes one that announces nothing.
\* @type: ((Str, Str) => Bool) => Bool;
Steps(Did(_, _)) ==
    \/ \E party \in Parties, x \in Places : Write(party, x) /\ Did("WRITE", x)
    \/ \E d \in Devices :
          \/ \E party \in Parties : Submit(party, d) /\ Did("SUBMIT", d)
          \/ \E x \in Places : Issue(d, x) /\ Did("DMA_ISSUE", d)
          \/ Complete(d) /\ Did("DMA_LAND", d)
    \/ /\ UNCHANGED <<shared, dma, handovers, streams, job>>
       /\ \/ AttachSmmu /\ Did("SMMU_ATTACH", Smmu)
          \/ \E page \in Pages :
                \/ SecureTransition(page) /\ Did("SECURE_TRANSITION", page)
                \/ \E realm \in Realms : CreateData(realm, page) /\ Did("DATA_CREATE", page)
                \/ SetPortal(page) /\ Did("RSI_SET_PORTAL", page)
                \/ DestroyData(page) /\ Did("DATA_DESTROY", page)
    \/ /\ UNCHANGED <<records, dma, handovers, streams, job, traffic>>
       /\ \/ \E x \in Places : Share(x) /\ Did("MAP_UNPROTECTED", x)
          \/ Unshare /\ Did("UNMAP_UNPROTECTED", "")
    \/ /\ UNCHANGED <<records, shared, handovers, streams, job>>
       /\ \E x \in Places :
             \/ \E party \in Parties : MapForDma(party, x) /\ Did("DMA_MAP", x)
             \/ UnmapForDma(x) /\ Did("DMA_UNMAP", x)
    \/ /\ UNCHANGED <<shared, dma>>
       /\ \E d \in Devices :
             \/ \E realm \in Realms : Attach(realm, d) /\ Did("ATTACH", d)
             \/ \E party \in Parties : Detach(party, d) /\ Did("DETACH", d)
             \/ BreakStream(d) /\ Did("STREAM_BREAK", d)
             \/ Sync(d) /\ Did("SMMU_SYNC", d)
             \/ Reset(d) /\ Did("DEVICE_RESET", d)
             \/ SwitchStream(d) /\ Did("STREAM_SWITCH", d)
             \/ Grant(d) /\ Did("RSI_DEV_MNG_DONE", d)

\* @type: (Str, Str) => Bool;
Announced(action, x) == Announce([action |-> action, args |-> [place |-> x]])

Next == Steps(Announced)
=============================================================================

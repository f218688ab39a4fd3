---------------------------- MODULE PortalCoreProof ----------------------------
(* Isolation in PortalCore, and an inductive invariant that implies it.         *)
EXTENDS PortalCore

\* Directly, by a device that it drives or has left a job in, or by a transaction in flight.
\* @type: (Int, Str) => Bool;
Touches(party, x) ==
    \/ Reaches(party, x)
    \/ \E d \in Devices :
          \/ (Reaches(party, d) \/ job[d] = party) /\ (x = d \/ DeviceReaches(d, x))
          \/ flight[d] = party /\ x \in {d, target[d]}

\* Whoever can get at a place finds no secret there but their own.
Confidentiality == \A party \in Parties, x \in Places : Touches(party, x) => secret[x] \in {Nobody, party}

\* Nobody else can get at a Realm's page or device.
ExclusiveAccess == \A party \in Parties, x \in Places : Touches(party, x) => owner[x] \in {Nobody, party}

-------------------------------------------------------------------------------
\* Each variable first appears with the set that it is drawn from.

\* The phases in which a device may still have a transaction, or anything, of its stream's party.
Undrained == {"FREE", "OCCUPIED", "STREAM_BREAK", "SMMU_SYNC"}
Unreset == Undrained \union {"DEVICE_RESET"}

RecordsAgree ==
    /\ phase \in [Devices -> Unreset \union {"STREAM_SWITCH", "RSI_DEV_MNG_DONE"}]
    /\ use \in [Places -> {"host", "data", "region"}]
    /\ \A x \in Places : /\ use[x] = "data" => x \in Pages
                         /\ use[x] = "region" => use[Smmu] = "region"
    /\ \A d \in Devices : use[d] = "host" <=> phase[d] = "FREE"
    /\ owner \in [Places -> Parties]
    /\ owner[Smmu] = Nobody
    /\ \A page \in Pages : owner[page] = Nobody <=> use[page] = "host"
    /\ \A d \in Devices : owner[d] # Nobody <=> phase[d] = "OCCUPIED"
    /\ mapped = {Entry(owner[x], x) : x \in {y \in Places : owner[y] # Nobody}}

GptsAgree ==
    /\ portal \in [Places -> {"ns", "secure", "realm"}]
    /\ \A x \in Places : /\ portal[x] = "realm" <=> use[x] = "data"
                         /\ portal[x] = "secure" => x \in Pages /\ use[x] = "host"
    /\ normal = TLCEval([x \in Places |-> IF use[x] = "region" THEN "root" ELSE portal[x]])

StreamsFollowHandover ==
    /\ heir \in [Devices -> Parties]
    /\ stream \in [Devices -> Parties]
    /\ \A d \in Devices : /\ phase[d] \in {"FREE", "OCCUPIED"} => stream[d] = owner[d] /\ heir[d] = Nobody
                          /\ phase[d] = "RSI_DEV_MNG_DONE" => stream[d] = heir[d]
    /\ blocked = {d \in Devices : phase[d] \in {"SMMU_SYNC", "DEVICE_RESET", "STREAM_SWITCH"}}
    /\ cached = {[device |-> d, party |-> stream[d]] : d \in {e \in Devices : phase[e] = "SMMU_SYNC"}}

SecretsStayHome ==
    /\ secret \in [Places -> Parties]
    /\ \A x \in Places \ Devices : secret[x] \in {Nobody, owner[x]}
    /\ \A d \in Devices : secret[d] # Nobody => secret[d] = stream[d] /\ phase[d] \in Unreset

OnlyOwnersMapRegions ==
    dma \in SUBSET {e \in [party : Parties, place : Places] :
                       IF use[e.place] = "region" THEN e.place \in Pages /\ e.party = owner[e.place]
                       ELSE e.party = Nobody}

TrafficIsTheStreams ==
    /\ flight \in [Devices -> Parties \union {Idle}]
    /\ \A d \in Devices : flight[d] # Idle => flight[d] = stream[d] /\ phase[d] \in Undrained
    /\ target \in [Devices -> Places]
    /\ \A d \in Devices :
          /\ flight[d] = Idle => target[d] = Smmu
          /\ flight[d] = Nobody => IsHosts(target[d])
          /\ flight[d] \in Realms => Entry(flight[d], target[d]) \in dma
    /\ job \in [Devices -> Parties \union {Idle}]
    /\ \A d \in Devices : job[d] # Idle => job[d] = stream[d] /\ phase[d] \in Unreset

NoRegionIsShared == shared \in SUBSET {x \in Places : use[x] # "region"}

Inductive ==
    /\ RecordsAgree /\ GptsAgree /\ StreamsFollowHandover /\ SecretsStayHome /\ OnlyOwnersMapRegions
    /\ TrafficIsTheStreams /\ NoRegionIsShared

\* DMA brings a secret into a device, while every Realm has one and every device is busy for a Realm.
Witness ==
    /\ \A realm \in Realms : \E page \in Pages : secret[page] = realm
    /\ \A d \in Devices : flight[d] \in Realms
    /\ \E d \in Devices : secret[d] = Nobody /\ secret'[d] # Nobody /\ flight'[d] = Idle
=============================================================================
